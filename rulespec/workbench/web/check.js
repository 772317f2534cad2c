// Step 3: the verdicts on the present text, and the play that shows a flaw.

import { button, fold, h, lasting } from "../../rulebook/play/web/dom.js";
import { busy, failure, Frame, marked, notReady, problemList } from "./parts.js";

/** Every check, settled or not. @param {import("./server.js").Work} work @returns {Bench.Finding[]} */
function findings({ news }) {
  const rows = [
    ...news.flatMap(({ checks = [] }) => checks),
    ...news.flatMap(({ finding }) => finding ?? []),
  ];
  return [...new Map(rows.map((row) => [row.name, row])).values()];
}

/** The state of the checks in a few words, and a class for it. @param {import("./file.js").OpenFile} file */
export function standing({ analysis, works: { check } }) {
  const count = (/** @type {string} */ wanted) =>
    findings(check).filter(({ verdict }) => verdict === wanted).length;
  if (analysis?.loads === false) return ["fails", "has a mistake"];
  if (count("fails")) return ["fails", `${count("fails")} ${count("fails") > 1 ? "fail" : "fails"}`];
  if (!check.isDone) return ["waiting", "checking…"];
  if (check.failure) return ["open", "not checked"];
  if (count("open")) return ["open", `${count("open")} open`];
  return count("tested") ? ["tested", "no flaw found"] : ["holds", "all hold"];
}

/**
 * A later flaw goes below, so that the play that is open stays where it is.
 * @param {import("./server.js").Work} work @param {Bench.Finding[]} found
 */
function inOrderOfArrival({ news }, found) {
  const arrival = (/** @type {Bench.Finding} */ { name }) =>
    news.findIndex(({ finding }) => finding?.name === name && finding.verdict === "fails");
  return found.sort((a, b) => +(a.play === undefined) - +(b.play === undefined) || arrival(a) - arrival(b));
}

export class Check {
  /** @param {import("./desk.js").Desk} desk */
  constructor(desk) {
    this.desk = desk;
    this.frame = new Frame("The play, step by step");
    /** The address of the play that is open. It names its run, so it never outlasts its text. */
    this.watched = "";
  }

  /** @param {Bench.Finding} finding */
  async keep({ play }) {
    const { file } = this.desk;
    const line = file.text.replace(/\n+$/, "").split("\n").length + 2;
    if (!(await file.edit("keep_example", { job: file.works.check.job, play }))) return;
    file.notice = `The play is now an example, at line ${line}. It is tried again after every change.`;
    this.desk.redraw();
  }

  view() {
    const { desk } = this;
    const { check } = desk.file.works;
    const waiting = notReady(desk, "checked");
    if (waiting) return [h("h2", {}, "Verdicts"), waiting];
    check.want(desk.file.draft);
    const all = findings(check);
    const of = (/** @type {string[]} */ ...verdicts) =>
      all.filter(({ verdict }) => verdicts.includes(verdict));
    const isAside = (/** @type {Bench.Finding} */ { kind }) => kind === "example" || kind === "note";
    const [promises, asides] = [false, true].map((aside) =>
      of("", "holds", "tested", "changed").filter((each) => isAside(each) === aside),
    );
    const changed = asides.filter(({ verdict }) => verdict === "changed").length;
    const key = new Map(
      all.filter(({ verdict, meaning }) => verdict && meaning).map(({ word, meaning }) => [word, meaning]),
    );
    const { warnings = [], seconds = 0 } = check.latest("warnings") ?? {};
    return h(
      "div",
      { class: "single" },
      h("h2", {}, "Verdicts"),
      failure(check),
      check.isDone
        ? !check.failure &&
            h(
              "p",
              { role: "status" },
              `All ${all.length} checks were made on your present text, in ${seconds.toFixed(1)} s.`,
            )
        : busy(
            all.length
              ? `Checking: ${all.length - of("").length} of ${all.length} are settled.`
              : "Starting the checks…",
          ),
      h(
        "div",
        {},
        [...inOrderOfArrival(check, of("fails")), ...of("open")].map((finding) => this.trouble(finding)),
      ),
      problemList(warnings, desk.goTo),
      h(
        "ul",
        { class: "verdicts" },
        promises.map((finding) => this.row(finding)),
      ),
      asides.length > 0 &&
        fold(
          "asides",
          `Worked examples and sentences of the book: ${asides.length}${changed ? `, of which ${changed} changed` : ""}`,
          () =>
            h(
              "ul",
              { class: "verdicts" },
              asides.map((finding) => this.row(finding)),
            ),
        ),
      h(
        "p",
        { class: "note" },
        [...key].map(([word, meaning]) => [h("b", {}, `${word}: `), `${meaning} `]),
      ),
    );
  }

  /** @param {Bench.Finding} finding */
  badge({ verdict, word }) {
    return h("b", { class: `badge ${verdict || "waiting"}` }, verdict ? word : "Waiting");
  }

  /** @param {Bench.Finding} finding */
  row(finding) {
    const caveat =
      finding.untilPlayStops &&
      h(
        "small",
        {},
        "Until play stops: it may be true only because the game gets stuck or goes wrong first.",
      );
    return h("li", {}, this.badge(finding), h("span", {}, finding.words, caveat));
  }

  /** @param {Bench.Finding} finding */
  trouble(finding) {
    const { name, words, message, line, steps, verdict, play } = finding;
    const length = steps
      ? `It can happen in ${steps} ${steps > 1 ? "steps" : "step"}.`
      : steps === 0 && "It happens at the start.";
    const address = this.desk.file.works.check.file(`${play}.html`);
    const isOpen = address === this.watched;
    const toggle = () => ((this.watched = isOpen ? "" : address), this.desk.redraw());
    return h(
      "article",
      { class: `trouble ${verdict}` },
      h("h3", {}, this.badge(finding), " ", words),
      h("p", { class: "message" }, length && `${length} `, marked(message)),
      h(
        "p",
        { class: "row" },
        play !== undefined &&
          button(`watch ${name}`, isOpen ? "Close the play" : "Step through it", toggle, { isChief: true }),
        play !== undefined && button(`keep ${name}`, "Keep it as an example", () => this.keep(finding)),
        line !== null && button(`line ${name}`, `Go to line ${line}`, () => this.desk.goTo(line, 1)),
      ),
      isOpen && lasting(this.frame.showing(address)),
    );
  }
}
