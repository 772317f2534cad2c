// A text area over a coloured copy of its text. The browser does the editing, the undo and the input methods.

import { h } from "../../rulebook/play/web/dom.js";
import { Completion } from "./completion.js";
import { ask } from "./server.js";

const INDENT = "    ";

/** @typedef {[text: string, kind: string][]} Pieces */

export class Editor {
  /** @param {import("./file.js").OpenFile} file */
  constructor(file) {
    this.file = file;
    const quiet = { spellcheck: "false", autocapitalize: "off", autocomplete: "off" };
    this.area = h("textarea", {
      ...quiet,
      "aria-label": "Your rules",
      "aria-describedby": "keys",
      "aria-autocomplete": "list",
    });
    this.backdrop = h("div", { class: "backdrop", "aria-hidden": "true" });
    this.completion = new Completion(this);
    this.element = h("div", { class: "editor" }, this.backdrop, this.area, this.completion.list);
    /** The colours of each row that the server has seen. @type {Map<string, Pieces>} */
    this.coloured = new Map();
    /** What each row of the backdrop was drawn from. @type {string[]} */
    this.drawn = [];
    /** @type {string | undefined} */
    this.asked = undefined;
    this.isAsking = this.mayLeave = false;
    this.area.addEventListener("input", () => (file.setText(this.area.value), this.completion.typed()));
    this.area.addEventListener("keydown", (event) => this.press(event));
  }

  /** Brings it into line with the file. */
  update() {
    const { text, analysis } = this.file;
    if (this.area.value !== text) this.area.value = text;
    this.area.setAttribute("aria-invalid", String(analysis?.loads === false));
    const rows = text.split("\n");
    rows.forEach((row, place) => {
      const marks = (analysis?.problems ?? []).filter(
        ({ span }) => span && span[0] <= place + 1 && place + 1 <= span[2],
      );
      const pieces = this.coloured.get(row) ?? [[row, ""]];
      const key = JSON.stringify([pieces, marks]);
      if (this.drawn[place] === key) return;
      const line = lineOf(pieces, marks, place + 1);
      if (this.backdrop.children[place]) this.backdrop.children[place].replaceWith(line);
      else this.backdrop.append(line);
      this.drawn[place] = key;
    });
    for (const extra of [...this.backdrop.children].slice(rows.length)) extra.remove();
    this.drawn.length = rows.length;
    this.colour();
  }

  async colour() {
    const { text } = this.file;
    if (this.isAsking || this.asked === text) return;
    [this.isAsking, this.asked] = [true, text];
    /** @type {{rows: Pieces[]}} */
    const { rows } = await ask("colours", { text }).catch(() => ({ rows: [] }));
    this.coloured = new Map(rows.map((pieces) => [pieces.map(([piece]) => piece).join(""), pieces]));
    this.isAsking = false;
    this.update();
  }

  /** The row of the caret, counted from 1, and what stands before the caret in it. */
  get caret() {
    const rows = this.area.value.slice(0, this.area.selectionStart).split("\n");
    return { line: rows.length, before: rows[rows.length - 1] };
  }

  /** It goes in as if typed, so that it can be undone. @param {string} text */
  insert(text, from = this.area.selectionStart, to = this.area.selectionEnd) {
    this.area.focus();
    this.area.setSelectionRange(from, to);
    if (document.execCommand(text ? "insertText" : "delete", false, text)) return;
    this.area.setRangeText(text, from, to, "end");
    this.file.setText(this.area.value);
  }

  /** @param {number} line @param {number} column */
  goTo(line, column) {
    const rows = this.area.value.split("\n");
    const start = rows.slice(0, line - 1).reduce((sum, row) => sum + row.length + 1, 0);
    const place = start + [...(rows[line - 1] ?? "")].slice(0, column - 1).join("").length;
    this.area.focus({ preventScroll: true });
    this.area.setSelectionRange(place, place);
    this.backdrop.children[line - 1]?.scrollIntoView({ block: "center" });
  }

  /** Tab indents, except straight after Escape, when it leaves the editor. @param {KeyboardEvent} event */
  press(event) {
    const { key, shiftKey } = event;
    if (event.isComposing || key === "Shift") return;
    if (this.completion.press(event)) return event.preventDefault();
    const [mayLeave, { before }, { selectionStart: start, selectionEnd: end, value }] = [
      this.mayLeave,
      this.caret,
      this.area,
    ];
    this.mayLeave = key === "Escape";
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "Enter") {
      const opens = /:\s*$/.test(before) && !/^\s*[>#]/.test(before);
      this.insert(
        `\n${before.trim() ? before.match(/^\s*/)?.[0] : ""}${opens ? INDENT : ""}`,
        before.trim() ? start : start - before.length,
      );
    } else if (key === "Tab" && !mayLeave && (shiftKey || start < end)) {
      const first = start - before.length;
      const last = value.indexOf("\n", Math.max(start, end - 1));
      const rows = value.slice(first, last < 0 ? undefined : last);
      const shifted = shiftKey ? rows.replace(/^ {1,4}/gm, "") : rows.replace(/^(?=.)/gm, INDENT);
      if (shifted === rows) return;
      this.insert(shifted, first, first + rows.length);
      if (start < end) this.area.setSelectionRange(first, first + shifted.length);
    } else if (key === "Tab" && !mayLeave) this.insert(INDENT);
    else if (key === "Backspace" && start === end && /^( {4})+$/.test(before))
      this.insert("", start - INDENT.length);
    else return;
    event.preventDefault();
  }
}

/**
 * One row, with a line under whatever a problem covers.
 * @param {Pieces} pieces @param {Bench.Problem[]} marks @param {number} number
 */
function lineOf(pieces, marks, number) {
  const severity = marks.some((mark) => mark.severity === "error") ? "error" : marks.length > 0 && "warning";
  /** @param {number} column */
  const isMarked = (column) =>
    marks.some(
      ({ span }) => span && (span[0] < number || span[1] <= column) && (number < span[2] || column < span[3]),
    );
  let column = 0;
  const spans = pieces.flatMap(([text, kind]) => {
    /** @type {[string, boolean][]} */
    const runs = [];
    for (const letter of marks.length ? text : [text]) {
      const [last, marked] = [runs.at(-1), isMarked(++column)];
      if (last?.[1] === marked) last[0] += letter;
      else runs.push([letter, marked]);
    }
    return runs.map(([run, marked]) => h("span", { class: `${kind}${marked ? " marked" : ""}` }, run));
  });
  return h("div", { class: severity }, spans);
}
