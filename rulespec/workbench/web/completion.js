// The list of words that may come next, under the editor's caret.

import { h } from "../../rulebook/play/web/dom.js";
import { ask } from "./server.js";

const MOST_SHOWN = 8;
const PAUSE = 200;
const WORD = /[\p{L}\p{M}\p{N}_]*$/u;

/** Nothing is chosen until an arrow key is pressed, so that Enter still ends a line. Tab takes the first. */
export class Completion {
  /** @param {import("./editor.js").Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.list = h("ul", {
      id: "offers",
      class: "offers",
      role: "listbox",
      "aria-label": "Words that fit here",
      hidden: true,
    });
    /**
     * All that fits where the word starts, and that place.
     * @type {{place: string, offers: Bench.Offer[]} | undefined}
     */
    this.known = undefined;
    /** @type {Bench.Offer[]} */
    this.shown = [];
    this.chosen = -1;
    this.timer = 0;
    this.isAccepting = false;
    for (const kind of ["blur", "pointerdown"]) editor.area.addEventListener(kind, () => this.close());
    this.list.addEventListener("pointerdown", (event) => event.preventDefault());
  }

  /** The word before the caret, and all the rest of the text. */
  get context() {
    const { value, selectionStart } = this.editor.area;
    const word = this.editor.caret.before.match(WORD)?.[0] ?? "";
    return { word, place: `${value.slice(0, selectionStart - word.length)}\0${value.slice(selectionStart)}` };
  }

  typed() {
    const { word, place } = this.context;
    this.close();
    if (!word || /^\d/.test(word) || this.isAccepting) return;
    if (this.known?.place === place) this.show();
    else this.timer = setTimeout(() => this.fetch(), PAUSE);
  }

  async fetch() {
    const { file } = this.editor;
    const { timer } = this;
    // Errors come first.
    await file.analysing;
    if (timer !== this.timer) return;
    const [{ place }, { line, before }] = [this.context, this.editor.caret];
    const { offers } = await ask("complete", { ...file.draft, line, column: [...before].length + 1 }).catch(
      () => ({ offers: [] }),
    );
    this.known = { place, offers };
    if (this.timer && this.context.place === place) this.show();
  }

  show() {
    const { word } = this.context;
    const offers = (this.known?.offers ?? []).filter((offer) => offer.word !== word);
    const found = (/** @type {Bench.Offer} */ offer) => offer.word.toLowerCase().indexOf(word.toLowerCase());
    const inside = word.length > 2 ? offers.filter((offer) => found(offer) > 0) : [];
    this.shown = [...offers.filter((offer) => found(offer) === 0), ...inside].slice(0, MOST_SHOWN);
    this.draw();
  }

  draw() {
    const { list, editor, shown, chosen } = this;
    const items = shown.map(({ word, detail, prose }, place) => {
      const attributes = {
        id: `offer-${place}`,
        role: "option",
        "aria-selected": String(place === chosen),
        onclick: () => this.accept(place),
      };
      return h(
        "li",
        attributes,
        h("code", {}, word),
        " ",
        h("span", {}, detail),
        place === Math.max(chosen, 0) && prose && h("small", {}, prose),
      );
    });
    list.replaceChildren(...items);
    list.hidden = !items.length;
    for (const [name, value] of [
      ["aria-controls", items.length && "offers"],
      ["aria-activedescendant", chosen >= 0 && `offer-${chosen}`],
    ]) {
      if (value) editor.area.setAttribute(String(name), String(value));
      else editor.area.removeAttribute(String(name));
    }
    const row = items.length > 0 && editor.backdrop.children[editor.caret.line - 1];
    if (!(row instanceof HTMLElement)) return;
    const start = editor.caret.before.length - this.context.word.length;
    list.style.top = `${row.offsetTop + row.offsetHeight}px`;
    list.style.left = `max(0px, min(${row.offsetLeft}px + ${start}ch, 100% - 26rem))`;
  }

  close() {
    clearTimeout(this.timer);
    Object.assign(this, { timer: 0, shown: [], chosen: -1 });
    this.draw();
  }

  /** @param {number} place */
  accept(place) {
    this.isAccepting = true;
    this.editor.insert(this.shown[place].word, this.editor.area.selectionStart - this.context.word.length);
    this.isAccepting = false;
    this.close();
  }

  /** Whether the key was the list's. @param {KeyboardEvent} event */
  press({ key, ctrlKey }) {
    const count = this.shown.length;
    if (key === " " && ctrlKey) this.timer = setTimeout(() => this.fetch());
    else if (count && (key === "ArrowDown" || key === "ArrowUp")) {
      this.chosen =
        key === "ArrowDown" ? (this.chosen + 1) % count : (Math.max(this.chosen, 0) + count - 1) % count;
      this.draw();
    } else if (count && (key === "Tab" || (key === "Enter" && this.chosen >= 0)))
      this.accept(Math.max(this.chosen, 0));
    else {
      if (key.length > 1 && key !== "Backspace") this.close();
      return false;
    }
    return true;
  }
}
