// The screen of one open file: its five steps, and the state of its text on disk.

import { button, h, lasting, redraw } from "../../rulebook/play/web/dom.js";
import { Check, standing } from "./check.js";
import { Choose } from "./choose.js";
import { Compare } from "./compare.js";
import { OpenFile } from "./file.js";
import { keep, recall } from "./memory.js";
import { marked } from "./parts.js";
import { Publish } from "./publish.js";
import { ask } from "./server.js";
import { Write } from "./write.js";

const LABELS = { choose: "Choose", write: "Write", check: "Check", compare: "Compare", publish: "Publish" };

/** @typedef {keyof typeof LABELS} StepName */

export class Desk {
  /**
   * `open` turns to the file whose name it is given, or with none to the first screen.
   * @param {string} name @param {{text: string, stamp: string, surroundings: string}} disk
   * @param {() => void} redraw @param {(name?: () => Promise<string>) => void} open
   */
  constructor(name, disk, redraw, open) {
    this.redraw = redraw;
    this.open = open;
    this.file = new OpenFile(name, disk, redraw);
    this.title = name;
    /** @type {StepName} */
    this.step = Object.hasOwn(LABELS, recall(`step ${name}`)) ? recall(`step ${name}`) : "choose";
    /** @param {number} line @param {number} column */
    this.goTo = (line, column) => (this.show("write"), this.writing.editor.goTo(line, column));
    /** @type {Write} */
    this.writing = new Write(this);
    /** @type {Record<StepName, Bench.Step>} */
    this.steps = {
      choose: new Choose(this),
      write: this.writing,
      check: new Check(this),
      compare: new Compare(this),
      publish: new Publish(this),
    };
    // Each step keeps its own part of the page, so that the editor keeps its undo while another is shown.
    this.panels = Object.keys(LABELS).map((step) => h("div", { class: step }));
  }

  /** @param {StepName} step */
  show(step) {
    if (this.step === "choose" && !this.file.works.clashes.isDone) this.file.works.clashes.stop();
    keep(`step ${this.file.name}`, (this.step = step));
    this.redraw();
  }

  view() {
    const { file } = this;
    const names = /** @type {StepName[]} */ (Object.keys(LABELS));
    this.title = file.analysis?.title ?? this.title;
    document.title = `${file.isSaved ? "" : "• "}${this.title} – rulespec workbench`;
    names.forEach((step, place) => (this.panels[place].hidden = step !== this.step));
    redraw(this.panels[names.indexOf(this.step)], this.steps[this.step].view());
    const [kind, words] = standing(file);
    const steps = names.map((step, place) => {
      const label = [
        `${place + 1} ${LABELS[step]}`,
        step === "check" && h("span", { class: `badge ${kind}` }, words),
      ];
      const element = button(`step ${step}`, label, () => this.show(step));
      if (step === this.step) element.setAttribute("aria-current", "step");
      return element;
    });
    return [
      h(
        "header",
        {},
        h("h1", {}, this.title),
        h(
          "p",
          { class: "row" },
          h(
            "span",
            { class: "saved", role: "status" },
            `${file.name}: ${file.isSaved ? "saved" : "not saved"}`,
          ),
          button("save", "Save", () => file.save(), { isChief: !file.isSaved }),
          button("files", "Other files", () => this.open()),
        ),
      ),
      h("nav", { "aria-label": "Steps" }, steps),
      h("main", {}, h("div", { class: "notices" }, this.notices()), this.panels.map(lasting)),
    ];
  }

  notices() {
    const { file } = this;
    const { conflict, notice } = file;
    const both = async () => {
      const { name } = await ask("save_beside", file.draft);
      keep(`draft ${file.name}`, null);
      return name;
    };
    const choices = conflict
      ? [
          button("both", "Keep both", () => this.open(both), { isChief: true }),
          button("mine", "Overwrite it with my text", () => file.save(conflict)),
          button("theirs", "Drop my changes", () => file.inTurn(() => file.reread())),
        ]
      : button("mine", "Save my text there again", () => file.save(""));
    return [
      conflict !== undefined &&
        h(
          "div",
          { class: "notice", role: "alert" },
          h(
            "p",
            {},
            `Another program has ${conflict ? "changed" : "moved or deleted"} ${file.name}. Nothing has been overwritten.`,
          ),
          h("p", { class: "row" }, choices),
        ),
      notice &&
        h(
          "p",
          { class: "notice", role: "alert" },
          marked(notice),
          " ",
          button("dismiss", "Close", () => ((file.notice = ""), this.redraw())),
        ),
      !file.isKept &&
        !file.isSaved &&
        h(
          "p",
          { class: "notice" },
          "This browser is not keeping your unsaved text. Save it before you reload.",
        ),
    ];
  }
}
