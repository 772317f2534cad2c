// A page that steps through one given play, such as a counterexample. It keeps nothing.

import { SUPPORT } from "../../../javascript/engine/support.js";
import { h, redraw } from "./dom.js";
import { Table } from "./table.js";

/** @type {Book} */
const book = Reflect.get(window, "rulespecBook")(SUPPORT);
const [root, voice] = [h("div", { class: "play" }), h("p", { class: "voice", "aria-live": "polite" })];
const table = new Table(book, "dispute", {
  redraw: () => redraw(root, table.view()),
  announce: (words) => (voice.textContent = words),
  isShown: () => true,
  isViewer: true,
});

document.querySelector("main")?.append(root, voice);
table.openExample({
  name: "",
  title: "",
  words: [],
  edition: 0,
  steps: Reflect.get(window, "rulespecSteps"),
});
