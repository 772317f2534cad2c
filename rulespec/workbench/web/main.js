// The workbench's page: the first screen, or the desk of one file.

import { h, redraw } from "../../rulebook/play/web/dom.js";
import { Desk } from "./desk.js";
import { keep, recall, rememberFor } from "./memory.js";
import { ask, Refusal } from "./server.js";
import { Start } from "./start.js";

// Milliseconds between two looks at the disk.
const WATCH = 1500;
const root = /** @type {HTMLElement} */ (document.getElementById("bench"));
/** @type {Desk | Start | undefined} */
let screen;
let [notice, isOpening] = ["", false];

function draw() {
  redraw(
    root,
    screen instanceof Desk ? screen.view() : (screen?.view(notice) ?? h("p", { class: "notice" }, notice)),
  );
}

/**
 * With no name it shows the first screen, as it does if the file cannot be opened.
 * @param {() => Promise<string>} [named]
 */
async function open(named) {
  if (isOpening) return;
  isOpening = true;
  try {
    const name = await named?.();
    const next = name
      ? new Desk(name, await ask("read", { name }), draw, open)
      : new Start(await ask("home"), open);
    if (screen instanceof Desk) screen.file.close();
    [screen, notice] = [next, ""];
    keep("open", name ?? null);
    draw();
    root.querySelector("h1")?.scrollIntoView();
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown;
    if (screen instanceof Desk) screen.file.notice = thrown.message;
    notice = thrown.message;
    draw();
  } finally {
    isOpening = false;
  }
}

async function begin() {
  /** @type {Bench.Home} */
  const home = await ask("home");
  rememberFor(home.key);
  // The file that the command names is opened once. A reload goes back to the one that was open.
  const isNew = recall("address") !== location.pathname;
  keep("address", location.pathname);
  const name = (isNew && home.first) || [home.first, ...home.files].find((each) => each === recall("open"));
  screen = new Start(home, open);
  if (name) await open(async () => name);
  else draw();
}

async function watch() {
  if (screen instanceof Desk && !document.hidden) await screen.file.watch();
  setTimeout(watch, WATCH);
}

addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.key !== "s" || !(screen instanceof Desk)) return;
  event.preventDefault();
  screen.file.save();
});
addEventListener("beforeunload", (event) => {
  if (screen instanceof Desk && !screen.file.isSaved && !screen.file.isKept) event.preventDefault();
});
begin().then(watch, (thrown) => ((notice = String(thrown.message)), draw()));
