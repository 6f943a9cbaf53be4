// The curl command for the request that each panel last sent.

import { curlCommand } from "./api.js";
import { find } from "./dom.js";

const output = find("#curl");
const copyButton = find("#copy");
const bodies = new Map();

function draw() {
  const endpoint = find("#endpoint :checked").value;
  const body = bodies.get(endpoint);
  output.textContent = body ? curlCommand(endpoint, body) : "# Not used with this model.";
  copyButton.textContent = "Copy";
}

export function rememberRequest(endpoint, body) {
  bodies.set(endpoint, body);
  draw();
}

export function forgetRequests() {
  bodies.clear();
  draw();
}

find("#endpoint").onchange = draw;

copyButton.onclick = async () => {
  try {
    await navigator.clipboard.writeText(output.textContent);
    copyButton.textContent = "Copied";
  } catch {
    // Browsers keep the clipboard from pages that come over plain HTTP from another host.
    getSelection().selectAllChildren(output);
    copyButton.textContent = "Selected: now copy";
  }
};
