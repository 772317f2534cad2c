// Step 2: the editor, with its errors, the manual's recipes and the game's own words.

import { button, fold, h, lasting } from "../../rulebook/play/web/dom.js";
import { Editor } from "./editor.js";
import { marked, problemList } from "./parts.js";
import { ask } from "./server.js";

export class Write {
  /** @param {import("./desk.js").Desk} desk */
  constructor(desk) {
    this.desk = desk;
    this.editor = new Editor(desk.file);
    /** @type {Bench.Helps | undefined} */
    this.helps = undefined;
    /** The first line that they were asked for, since that says which game and rules these are. */
    this.asked = "";
  }

  async refresh() {
    const { file } = this.desk;
    const header = file.text.match(/^\s*(variant|game)\b.*/m)?.[0] ?? "none";
    if (!file.analysis || header === this.asked || (this.helps && !file.analysis.loads)) return;
    this.asked = header;
    this.helps = (await file.tried(() => ask("helps", file.draft))) ?? this.helps;
    this.desk.redraw();
  }

  /** @param {string} code */
  append(code) {
    const { value } = this.editor.area;
    const gap = "\n\n".slice(value.length - value.replace(/\n{1,2}$/, "").length);
    this.editor.insert(gap + code, value.length, value.length);
    this.editor.goTo((value + gap).split("\n").length, 1);
  }

  view() {
    const { desk, editor, helps } = this;
    const { analysis, works } = desk.file;
    this.refresh();
    editor.update();
    const problems = [...(analysis?.problems ?? []), ...(works.check.latest("warnings")?.warnings ?? [])];
    const recipes = helps?.recipes.map(({ title, words, game, code, fits }) => {
      return fold(`recipe ${title}`, title, () => [
        words && h("p", {}, marked(words)),
        !fits &&
          h("p", { class: "note" }, `This one is written for ${game}, so you will need to change its names.`),
        h("pre", {}, code),
        button(`use ${title}`, "Add this to my rules", () => this.append(code)),
      ]);
    });
    const words = () =>
      h(
        "dl",
        {},
        helps?.words.map(({ form, meaning }) => [
          h("dt", {}, h("code", {}, form)),
          h("dd", {}, marked(meaning)),
        ]),
      );
    return h(
      "div",
      { class: "columns" },
      h(
        "section",
        {},
        h("h2", {}, "Your own rules"),
        h("div", { class: "scroller" }, lasting(editor.element)),
        h(
          "div",
          { class: "found", role: "status" },
          problemList(problems, desk.goTo) ||
            h("p", { class: "note" }, analysis ? "No mistakes." : "Reading…"),
        ),
        h(
          "p",
          { class: "note", id: "keys" },
          marked(
            "A line that starts with `>` is your text for the book. Ctrl+Space lists the words that fit, and Ctrl+S saves. To leave the editor by keyboard, press Esc and then Tab.",
          ),
        ),
      ),
      h(
        "section",
        {},
        h("h2", {}, "Recipes to start from"),
        recipes,
        !!helps?.words.length && fold("words", "Words that this game knows", words),
      ),
    );
  }
}
