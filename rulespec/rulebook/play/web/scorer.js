// The screen of an evening that is scored on sheets.

import { Misfit } from "../../../javascript/engine/faults.js";
import { stepJson } from "../../../javascript/engine/traces.js";
import { Interview } from "./asking.js";
import { button, fold, form, h, submitButton, unfold } from "./dom.js";
import { attempt, Question } from "./draws.js";
import { Evening, standingOf, titleOf } from "./evening.js";
import { Keeper } from "./keeper.js";
import { say } from "./language.js";
import { moveList } from "./moves.js";
import { stopped } from "./objections.js";
import { roster } from "./roster.js";
import { opened } from "./saves.js";
import { chief, isSeating, scores, valuesOf } from "./scores.js";
import { sheetForm } from "./sheet.js";
import { objectionBox, stepLine } from "./telling.js";

/**
 * @typedef {import("./evening.js").Need} Need
 * @typedef {import("./evening.js").Round} Round
 * @typedef {import("./evening.js").Standing} Standing
 */

export class Scorer {
  /** @param {Book} book @param {import("./table.js").Page} page */
  constructor(book, page) {
    const [edition] = book.editions;
    this.page = page;
    /** @param {string} text */
    const open = (text) =>
      opened([edition], text, (_, data) => {
        if (!("evening" in data))
          throw new Misfit(say("it holds a game step by step, which goes under Play"));
        return Evening.fromJson(edition, data);
      });
    this.keeper = new Keeper("evening", open, () => new Evening(edition), page.redraw);
    this.keeper.onReplaced = () => this.arrive();
    /** The place of the record that is being corrected. @type {number | undefined} */
    this.correcting = undefined;
    /** @type {Objection[] | undefined} */
    this.objections = undefined;
    /** @type {Interview | undefined} */
    this.interview = undefined;
    this.notice = "";
    /** What takes the focus when the page is next drawn. @type {"" | "top" | "refusal"} */
    this.focus = "";
  }

  get evening() {
    return this.keeper.kept;
  }

  arrive() {
    this.correcting = this.objections = this.interview = undefined;
    this.notice = "";
  }

  /** @param {() => void} act */
  change(act) {
    this.arrive();
    act();
    this.focus = "top";
    this.keeper.keep();
    this.page.redraw();
  }

  /** @param {Objection[]} objections */
  refuse(objections) {
    [this.objections, this.focus] = [objections, "refusal"];
    unfold("spare");
    this.page.redraw();
  }

  /** @param {Need} need @param {import("./evening.js").Entry} record */
  enter(need, record) {
    const { evening } = this;
    const seatings = () =>
      standingOf(evening, evening.records)
        .rounds.filter(({ at }) => at > need.at)
        .map((round) => seatingIn(evening.edition, round));
    const earlier = seatings();
    const objections = evening.enter(need, record);
    if (objections.length) return this.refuse(objections);
    this.change(() => {
      const later = seatings();
      const hasMoved = earlier.some((seating, place) => seating !== later[place]);
      if (hasMoved)
        this.notice = say(
          "That changes who sat where afterwards. The later rounds have been worked out again, so check them.",
        );
    });
  }

  view() {
    const { evening, keeper } = this;
    const typed = () => keeper.keep();
    const fresh = () => Object.assign(new Evening(evening.edition), { names: [...evening.names] });
    const main = evening.hasBegun
      ? this.underWay()
      : [
          this.heading(say("Who is playing?")),
          form(
            () => this.change(() => (evening.hasBegun = true)),
            roster(evening, typed),
            h("p", {}, submitButton("begin", say("Start the evening"))),
          ),
        ];
    const names = () => [
      roster(evening, typed),
      h("p", {}, button("names", say("Use these names"), this.page.redraw)),
    ];
    this.focus = "";
    return [
      keeper.warnings(),
      main,
      evening.hasBegun && evening.edition.players && fold("evening names", say("Names"), names),
      keeper.controls(fresh),
    ];
  }

  /** The first heading of a screen takes the focus. @param {string} title */
  heading(title) {
    const takesFocus = this.focus === "top";
    if (takesFocus) this.focus = "";
    return h("h2", { tabindex: -1, "data-focus": takesFocus && "top" }, title);
  }

  underWay() {
    const { evening } = this;
    const standing = standingOf(evening, evening.records);
    const corrected = standing.rounds.find(({ at }) => at === this.correcting);
    if (corrected) {
      const cancel = button("cancel", say("Cancel"), () =>
        this.change(() => delete evening.drafts[corrected.at]),
      );
      return this.sheet(
        { at: corrected.at, replaces: true, sheet: corrected.sheet },
        corrected.before,
        say("Correct: {round}", { round: corrected.title }),
        cancel,
      );
    }
    const { need, state, situation } = standing;
    const flaw = situation && !need && stopped(evening.edition, situation);
    return [
      need?.instances ? this.step(need, standing) : this.outcome(standing),
      flaw && objectionBox(evening, [flaw]),
      need?.sheet && this.sheet(need, state, titleOf(need.sheet, state)),
      this.history(standing),
    ];
  }

  /** What the last sheet led to. @param {Standing} standing */
  outcome({ rounds, state, situation, need }) {
    const { evening } = this;
    const { edition } = evening;
    const [round, isOver] = [rounds.at(-1), situation?.kind === "finished"];
    const all = (round?.sheet ?? need?.sheet)?.shown ?? edition.results;
    const isSeats = (/** @type {Shown} */ shown) => isSeating(edition, shown);
    const prizes = chief(all.filter(({ isResult }) => isResult)).sort((a, b) => a.per - b.per);
    const shown = all.filter((each) =>
      round ? !each.isResult && !(isOver && isSeats(each)) : isSeats(each),
    );
    const story = () =>
      h(
        "ol",
        { class: "story" },
        round?.steps.map((step) => stepLine(evening, step)),
      );
    const notice = this.notice && h("p", { class: "objection", role: "alert" }, this.notice);
    return [
      isOver &&
        h(
          "section",
          { class: "prizes" },
          this.heading(say("Results")),
          notice,
          scores(evening, prizes, state),
        ),
      (round || shown.length > 0) &&
        h(
          "section",
          { class: "outcome" },
          this.heading(round ? say("{round}: how things stand", { round: round.title }) : say("To begin")),
          !isOver && notice,
          scores(evening, shown, state, round?.before),
          !!round?.steps.length && fold("what happened", say("What happened"), story, !shown.length),
        ),
    ];
  }

  /** A draw or a move that no sheet stands for. @param {Need} need @param {Standing} standing */
  step(need, { state }) {
    const { evening } = this;
    const instances = need.instances ?? [];
    const done = (/** @type {Step} */ step) => this.enter(need, stepJson(step));
    const ask = (/** @type {Instance} */ instance) =>
      (this.interview = new Interview(state, instance, done, this.page.redraw));
    /** @param {Instance} instance */
    const make = (instance) => {
      const outcome = attempt(state, instance);
      if (!(outcome instanceof Question)) return done(outcome);
      ask(instance);
      this.page.redraw();
    };
    if (!this.interview && !instances[0].action.by && attempt(state, instances[0]) instanceof Question)
      ask(instances[0]);
    return [
      this.heading(say("Before you go on")),
      h("div", { class: "next" }, this.interview?.view(evening) ?? moveList(evening, state, instances, make)),
    ];
  }

  /** @param {Need} need @param {State} state @param {string} title @param {Child} [more] */
  sheet(need, state, title, more) {
    const { evening } = this;
    const sheet = /** @type {Sheet} */ (need.sheet);
    const objections = this.objections ?? need.objections;
    const verdict = this.objections
      ? say("These scores cannot be right.")
      : say("These scores no longer fit. Correct them to go on.");
    const refusal = objections && objectionBox(evening, objections, verdict, true);
    refusal?.toggleAttribute("data-focus", this.focus === "refusal");
    const filled = sheetForm(evening, {
      sheet,
      state,
      refusal,
      more,
      entered: (need.replaces && evening.records[need.at].entered) || {},
      typed: evening.drafts[need.at],
      canOverrule: !!objections?.every(({ canBeOverruled }) => canBeOverruled),
      onTyped: (typed) => ((evening.drafts[need.at] = typed), this.keeper.keep()),
      onEntered: (entered, anyway) =>
        this.enter(need, { sheet: sheet.name, entered, ...(anyway ? { anyway } : {}) }),
      onMisread: (found) => this.refuse(found),
    });
    return h(
      "section",
      { class: "sheet" },
      this.heading(title),
      sheet.words.map((words) => h("p", { class: "note" }, words)),
      filled,
    );
  }

  /** Each record that has been accepted can be made again. @param {Standing} standing */
  history({ rounds, need }) {
    const { evening } = this;
    const correct = (/** @type {Round} */ { at, title }) =>
      button(`correct ${at}`, title, () => this.change(() => (this.correcting = at)));
    const last = evening.records.at(-1);
    const canRedraw = last?.action && (!need || need.at === evening.records.length);
    const content = () =>
      h(
        "p",
        { class: "row" },
        rounds.map(correct),
        canRedraw &&
          button("redraw", say("Take back the last draw"), () => this.change(() => evening.records.pop())),
      );
    return (rounds.length > 0 || canRedraw) && fold("corrections", say("Correct something"), content);
  }
}

/** @param {Edition} edition @param {Round} round */
function seatingIn(edition, { sheet, before }) {
  return String(
    sheet.shown
      .filter((shown) => isSeating(edition, shown))
      .flatMap((shown) => valuesOf(shown, before, before).map(({ value }) => value)),
  );
}
