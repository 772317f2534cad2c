// The screen of a game that is played step by step.

import { goesOn, start } from "../../../javascript/engine/machine.js";
import { button, fold, h, select } from "./dom.js";
import { attempt, Question } from "./draws.js";
import { say } from "./language.js";
import { moveForm, moveList } from "./moves.js";
import { nameOf, seatsOf, withColour } from "./naming.js";
import { broken, stopped } from "./objections.js";
import { position } from "./position.js";
import { roster } from "./roster.js";
import { chief, scores } from "./scores.js";
import { objectionBox, stepLine } from "./telling.js";

/** @typedef {import("./table.js").Table} Table */

const RECENT = 5;
const MOST_TOLD = 500;

/** @param {Table} table */
export function tableView(table) {
  const { play, purpose, keeper } = table;
  const { game } = play.edition;
  const isNew = !play.isWorthKeeping;
  const boards = table.hands.map((hand, number) => {
    const lastMove = play.steps
      .slice(Math.max(1, play.steps.length - 3))
      .reverse()
      .find((step) => hand.scene.changes(step.before).shifts.length);
    return table
      .board(number)
      .view(
        play,
        hand.scene.picture,
        play.last,
        hand.marks(lastMove?.before),
        (tap) => table.tap(hand, tap),
        table.isEnlarged,
      );
  });
  const isDrawn = boards.some(Boolean);
  const edit = purpose === "dispute" ? (/** @type {State} */ state) => table.place(state) : undefined;
  const numbers = fold(
    `${purpose} position`,
    edit ? say("Change the position in numbers") : say("The position in numbers"),
    () => position(play, play.state, edit),
    !isDrawn,
  );
  const players =
    purpose !== "dispute" &&
    fold(`${purpose} players`, say("Players and dice"), () => company(table), purpose === "score" && isNew);
  const isIntroduced = purpose === "score" && isNew;
  return [
    !table.page.isViewer && [keeper.warnings(), purpose === "dispute" && examples(table)],
    isIntroduced && players,
    h(
      "div",
      { class: isDrawn ? "table drawn" : "table" },
      isDrawn && h("div", {}, boards),
      h(
        "div",
        {},
        status(table),
        verdict(table),
        flaws(table),
        h("div", { class: "next" }, next(table)),
        h("p", { class: "row" }, tools(table, isDrawn)),
        play.situation.kind === "finished" && scores(play, chief(play.edition.results), play.state),
        story(table),
        !isIntroduced && players,
        game.moves.length + game.rules.length > 0 &&
          fold(`${purpose} ask`, say("Is this move allowed?"), () => {
            return moveForm(play, [...game.moves, ...game.rules], table.asked, say("Ask"), (instance) =>
              table.ask(instance),
            );
          }),
        numbers,
        !table.page.isViewer && keeper.controls(() => table.fresh(play)),
      ),
    ),
  ];
}

/** @param {Table} table */
function examples(table) {
  const { book, play } = table;
  const shown = book.examples.find(({ name }) => name === play.example);
  /** @type {[string, string][]} */
  const choices = [
    ["", say("Choose a worked example…")],
    ...book.examples.map(({ name, title }) => /** @type {[string, string]} */ ([name, title])),
  ];
  const list = select("example", choices, play.example, (chosen) =>
    book.examples.filter(({ name }) => name === chosen).forEach((each) => table.openExample(each)),
  );
  list.setAttribute("aria-label", say("Worked examples"));
  return [
    book.examples.length > 0 && h("p", { class: "listed" }, list),
    shown
      ? shown.words.map((words) => h("p", { class: "note" }, words))
      : h("p", { class: "note" }, say("Set up the position that you disagree about, and then try the move.")),
  ];
}

/** @param {Table} table */
function status(table) {
  const { play, hands } = table;
  const { mover, situation } = play;
  let words = situation.kind === "finished" ? say("The game is over.") : "";
  if (mover !== undefined && seatsOf(play.edition).length > 1)
    words = say("{name} to play.", { name: withColour(play.edition, mover, nameOf(play, mover)) });
  let hint = "";
  if (table.isPlacing)
    hint = say("Tap a piece and then its new place, or tap a square to change what is on it.");
  else if (table.narrowed) hint = say("Which move do you mean?");
  else if (hands.some(({ chosen }) => chosen)) hint = say("Tap where it goes.");
  else if (hands.some((hand) => hand.marks().ready.size)) hint = say("Tap a piece with a ring.");
  else if (hands.some(({ open }) => open.length)) hint = say("Tap a marked square.");
  return h("p", { class: "status", tabindex: -1 }, h("strong", {}, words), ` ${hint}`);
}

/** @param {Table} table */
function verdict(table) {
  if (!table.verdict) return null;
  const { title, objection, instance, isNew } = table.verdict;
  const box = objectionBox(table.play, objection ? [objection] : [], title);
  if (instance)
    box.append(
      h(
        "p",
        {},
        button("allowed", say("Make this move"), () => table.make(instance)),
      ),
    );
  box.classList.toggle("allowed", !!instance);
  box.toggleAttribute("data-focus", isNew);
  table.verdict.isNew = false;
  return box;
}

/** @param {Table} table */
function flaws({ play }) {
  const { edition, last, situation } = play;
  const promises = last.fault
    ? []
    : broken(edition.promises, last.after, play.steps.length > 1 ? last.before : undefined);
  const found = [stopped(edition, situation) ?? [], promises].flat();
  return found.length > 0 && h("div", { class: "flaws", role: "status" }, objectionBox(play, found));
}

/** @param {Table} table */
function next(table) {
  const { play, hands, interview } = table;
  if (interview)
    return interview.view(
      play,
      button("cancel", say("Cancel"), () => table.adjust(() => {})),
    );
  if (!goesOn(play.situation) || table.isPlacing) return null;
  if (table.isAutomatic) {
    const pause = () =>
      table.adjust(() =>
        Object.assign(table, { isPaused: !table.isPaused && !table.isWatching, isWatching: false }),
      );
    return h(
      "div",
      { class: "moves plain" },
      button("pause", table.isPaused ? say("Go on") : say("Pause"), pause, { isChief: table.isPaused }),
    );
  }
  const hand = hands.find(({ chosen }) => chosen);
  const instances = table.narrowed ?? hand?.open.map(({ instance }) => instance) ?? play.situation.enabled;
  const list = () => moveList(play, play.state, instances, (instance) => table.make(instance));
  // Where every move can be tapped, a long list would only push the story off a phone's screen.
  const isTapped =
    !table.narrowed && hands.some(({ gestures }) => gestures?.length === play.situation.enabled.length);
  return isTapped && instances.length > 1 ? fold("moves", say("List of moves"), list) : list();
}

/** @param {Table} table @param {boolean} isDrawn */
function tools(table, isDrawn) {
  const { play, purpose } = table;
  const { game } = play.edition;
  const isDispute = purpose === "dispute";
  /** @param {"isPlacing" | "isEnlarged"} name @param {string} label */
  const toggle = (name, label) => {
    const element = button(name, label, () => table.adjust(() => (table[name] = !table[name])));
    element.setAttribute("aria-pressed", String(table[name]));
    return element;
  };
  const canAskSetup =
    play.hasRealDice &&
    !play.isWorthKeeping &&
    !table.interview &&
    attempt(start(game), { action: game.setup, args: [] }) instanceof Question;
  return [
    button("undo", say("Undo"), () => table.undo(), { disabled: play.steps.length < 2 }),
    play.future.length > 0 &&
      button("redo", isDispute ? say("Next step") : say("Redo"), () => table.redo(), { isChief: isDispute }),
    isDispute && play.future.length > 1 && button("redo all", say("Last step"), () => table.redoAll()),
    isDispute && isDrawn && toggle("isPlacing", say("Place pieces")),
    isDrawn && table.boards.some(({ isLarge }) => isLarge) && toggle("isEnlarged", say("Larger board")),
    canAskSetup && button("setup", say("Enter the real setup"), () => table.askSetup()),
    !isDispute &&
      !game.moves.length &&
      !play.hasRealDice &&
      goesOn(play.situation) &&
      !table.isWatching &&
      button("watch", say("Let it play"), () =>
        table.adjust(() => Object.assign(table, { isWatching: true, isPaused: false })),
      ),
  ];
}

/** The latest step comes first. @param {Table} table */
function story({ play, purpose, latest }) {
  const first = play.steps[0].tells.length ? 0 : 1;
  /** @param {number} from @param {number} to */
  const lines = (from, to) => {
    const steps = play.steps.slice(Math.max(first, from), to).reverse();
    return (
      steps.length > 0 &&
      h(
        "ol",
        { class: "story", reversed: true, start: to - 1 },
        steps.map((step) => stepLine(play, step)),
      )
    );
  };
  const [count, older] = [play.steps.length, play.steps.length - RECENT];
  return [
    latest.view(play, play.steps.slice(Math.max(first, older)), count - 1),
    older > first && fold(`${purpose} story`, say("Earlier steps"), () => lines(older - MOST_TOLD, older)),
  ];
}

/** @param {Table} table */
function company(table) {
  const { play } = table;
  const dice = select(
    "dice",
    [
      ["", say("The page rolls")],
      ["real", say("We roll real dice")],
    ],
    play.hasRealDice ? "real" : "",
    (kind) => {
      table.adjust(() => (play.hasRealDice = !!kind));
    },
  );
  const paces = select(
    "pace",
    [
      ["slow", say("Slow")],
      ["steady", say("Steady")],
      ["quick", say("Quick")],
    ],
    table.pace,
    (name) => {
      table.pace = /** @type {Table["pace"]} */ (name);
    },
  );
  const seats = roster(
    play,
    () => table.keeper.keep(),
    () => table.adjust(() => (table.isPaused = false)),
  );
  return [
    seats,
    seats.length > 0 && h("p", {}, button("names", say("Use these names"), table.page.redraw)),
    h("label", { class: "field" }, h("span", {}, say("Dice")), dice),
    h("label", { class: "field" }, h("span", {}, say("The computer's pace")), paces),
  ];
}
