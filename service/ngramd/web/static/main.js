// The playground: on each change, every panel asks the service again and is redrawn.

import { call, hasKey, useKey } from "./api.js";
import { forgetRequests, rememberRequest } from "./command.js";
import { find, show } from "./dom.js";
import { currentText, focusAtEnd, hasKeyboard, underline, watchText } from "./editor.js";
import "./examples.js";
import { nextWords } from "./next-words.js";
import { comparison, surprisal } from "./scores.js";
import { currentChoice, loadSettings, missingModel, watchSettings } from "./settings.js";
import { spelling } from "./spelling.js";

const TYPING_PAUSE_MS = 60;
const MODELS_CHECK_MS = 3000;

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
let interrupted = true; // whether the panels lack answers that the service could not give

/** Abandon the requests under way, so that a late answer is never drawn, and ask anew. */
function refresh() {
  round.abort();
  const { signal } = (round = new AbortController());
  for (const { node } of [{ node: main }, ...PANELS]) node.ariaBusy = "true";
  clearTimeout(refreshTimer);
  refreshTimer = setTimeout(async () => {
    forgetRequests();
    const problem = (find("#problem").textContent = missingModel());
    if (problem) {
      underline("", []);
      PANELS.forEach(({ node }) => show(node, []));
    } else {
      const input = { text: currentText(), ...currentChoice() };
      await Promise.all(PANELS.map((panel) => update(panel, input, signal)));
    }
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
    interrupted ||= [0, 401, 404, 502, 503].includes(error.status);
  }
}

/** Follow the service's list of models, and redraw when it changes or the service is back. */
async function connect() {
  clearTimeout(connectTimer);
  try {
    if ((main.hidden || !document.hidden) && ((await loadSettings()) || interrupted)) enter();
  } catch (error) {
    interrupted = true;
    if (error.status === 401) return askForKey();
    find("#problem").textContent = error.message;
  }
  connectTimer = setTimeout(connect, MODELS_CHECK_MS);
}

function enter() {
  const arriving = main.hidden;
  interrupted = main.hidden = false;
  find("#key-form").hidden = true;
  if (arriving && hasKeyboard()) focusAtEnd();
  refresh();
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
watchText(refresh);
watchSettings(refresh);
connect();
