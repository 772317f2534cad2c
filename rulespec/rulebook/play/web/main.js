// The play page: its three tabs, and the example that its address asks it to open.

import { SUPPORT } from "../../../javascript/engine/support.js";
import { button, h, redraw } from "./dom.js";
import { say, speakAs } from "./language.js";
import { rehearse } from "./rehearsal.js";
import { Scorer } from "./scorer.js";
import { remember, remembered } from "./storage.js";
import { Table } from "./table.js";

/** @type {Book} */
const book = Reflect.get(window, "rulespecBook")(SUPPORT);
speakAs(book);

const LABELS = new Map([
  ["game", say("Play")],
  ["dispute", say("Settle a dispute")],
  ["score", say("Keep score")],
]);
const [root, voice] = [h("div", { class: "play" }), h("p", { class: "voice", "aria-live": "polite" })];
/** @type {Map<string, Table | Scorer>} */
const tabs = new Map();
let current = LABELS.has(remembered("tab")) ? remembered("tab") : "game";

/** @type {import("./table.js").Page} */
const page = {
  redraw: () => redraw(root, [switcher(), tab(current).view()]),
  announce: (words) => (voice.textContent = words),
  isShown: (asked) => tabs.get(current) === asked && !document.hidden,
};

/** @param {string} name */
function tab(name) {
  const hasSheet = name === "score" && book.editions[0].sheets.length > 0;
  const found =
    tabs.get(name) ??
    (hasSheet ? new Scorer(book, page) : new Table(book, /** @type {Table["purpose"]} */ (name), page));
  tabs.set(name, found);
  return found;
}

/** @param {string} name */
function show(name) {
  current = name;
  remember("tab", name);
  page.redraw();
}

function switcher() {
  const buttons = [...LABELS].map(([name, label]) => {
    const element = button(`tab ${name}`, label, () => show(name));
    element.setAttribute("aria-pressed", String(name === current));
    return element;
  });
  return h("div", { class: "tabs" }, buttons);
}

/**
 * What goes wrong outside the rules, such as a number past the limit, is shown rather than swallowed.
 * @param {ErrorEvent} event
 */
function report({ message }) {
  root.querySelector(".failure")?.remove();
  root.prepend(
    h(
      "p",
      { class: "objection failure", role: "alert" },
      say("The page could not do that. Your game is kept as it was. ({detail})", { detail: message }),
    ),
  );
}

addEventListener("error", report);
document.addEventListener("visibilitychange", () => tabs.get(current) instanceof Table && page.redraw());
document.body.classList.add("playing");
document.querySelector("main h1 + p")?.replaceWith(root, voice);
const example = book.examples.find(
  ({ name }) => name === new URLSearchParams(location.search).get("example"),
);
if (example) {
  history.replaceState(null, "", location.pathname);
  show("dispute");
  /** @type {Table} */ (tab("dispute")).openExample(example);
} else page.redraw();
setTimeout(rehearse, 50, book.editions[0]);
