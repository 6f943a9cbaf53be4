// The playground: on each change, every panel asks the service again and is redrawn.

import { call, hasKey, useKey } from "./api.js";
import { forgetRequests, rememberRequest } from "./command.js";
import { find, show } from "./dom.js";
import { currentText, focusAtEnd, setText, watchText } from "./editor.js";
import { nextWords } from "./next-words.js";
import { comparison, surprisal } from "./scores.js";
import { currentChoice, loadSettings, watchSettings } from "./settings.js";
import { spelling } from "./spelling.js";

const TYPING_PAUSE_MS = 60;
const RECONNECT_MS = 2000;

// `draw(input, ask)` gives a panel's nodes. The requests of an `echoed` one are shown for curl.
const PANELS = [
  { node: find("#surprisal"), draw: surprisal, echoed: true },
  { node: find("#next"), draw: nextWords, echoed: true },
  { node: find("#spelling"), draw: spelling, echoed: true },
  { node: find("#methods"), draw: comparison, echoed: false },
];

const main = find("main");
let round = new AbortController();
let refreshTimer;
let connectTimer;

/** Abandon the requests under way, so that a late answer is never drawn, and ask anew. */
function refresh() {
  round.abort();
  const { signal } = (round = new AbortController());
  main.ariaBusy = "true";
  clearTimeout(refreshTimer);
  refreshTimer = setTimeout(async () => {
    const input = { text: currentText(), ...currentChoice() };
    forgetRequests();
    await Promise.all(PANELS.map((panel) => update(panel, input, signal)));
    if (!signal.aborted) main.ariaBusy = "false";
  }, TYPING_PAUSE_MS);
}

async function update({ node, draw, echoed }, input, signal) {
  async function ask(endpoint, body) {
    if (echoed) rememberRequest(endpoint, body);
    const answer = await call(endpoint, body, signal);
    signal.throwIfAborted();
    return answer;
  }
  try {
    const nodes = await draw(input, ask);
    if (!signal.aborted) show(node, nodes);
  } catch (error) {
    if (signal.aborted) return;
    show(node, [], error.message);
    // The key has been revoked, the model removed, or the service is restarting.
    if ([0, 401, 404, 502, 503].includes(error.status)) connectLater();
  }
}

async function connect() {
  clearTimeout(connectTimer);
  try {
    await loadSettings();
  } catch (error) {
    if (error.status === 401) return askForKey();
    find("#problem").textContent = error.message;
    return connectLater();
  }
  const arriving = main.hidden;
  find("#problem").textContent = "";
  find("#key-form").hidden = true;
  main.hidden = false;
  // On a phone, the focus would raise a keyboard over half the page.
  if (arriving && matchMedia("(hover: hover)").matches) focusAtEnd();
  refresh();
}

function connectLater() {
  clearTimeout(connectTimer);
  connectTimer = setTimeout(connect, RECONNECT_MS);
}

function askForKey() {
  find("#problem").textContent = hasKey() ? "The service did not accept this key." : "";
  main.hidden = true;
  find("#key-form").hidden = false;
  find("#key").select();
}

find("#key-form").onsubmit = (event) => {
  event.preventDefault();
  useKey(find("#key").value.trim());
  connect();
};
for (const example of document.querySelectorAll("[data-example]")) {
  example.onclick = () => setText(example.dataset.example);
}
watchText(refresh);
watchSettings(refresh);
connect();
