// The buttons that put an example in the text box, and the one that brings the writer's text back.

import { find } from "./dom.js";
import { currentText, setText } from "./editor.js";
import { recall, remember } from "./memory.js";

const examples = [...document.querySelectorAll("[data-example]")];
const samples = [find("#text").defaultValue, "", ...examples.map((node) => node.dataset.example)];
const back = find("#own-text");
let ownText;

function keep(text) {
  remember("own text", (ownText = text));
  back.hidden = !text;
}

for (const example of examples) {
  example.onclick = () => {
    if (!samples.includes(currentText())) keep(currentText());
    setText(example.dataset.example);
  };
}

back.onclick = () => {
  setText(ownText);
  keep(null);
};

keep(recall("own text"));
