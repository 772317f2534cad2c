// A game that is played step by step: to learn it, to settle a dispute, or to keep score with real dice.

import { firstChance, randomChance } from "../../../javascript/engine/chance.js";
import { Misfit } from "../../../javascript/engine/faults.js";
import { allows, goesOn, start, take } from "../../../javascript/engine/machine.js";
import { Interview } from "./asking.js";
import { Board } from "./board.js";
import { attempt, Question } from "./draws.js";
import { Hand } from "./hand.js";
import { Keeper } from "./keeper.js";
import { say } from "./language.js";
import { about, callOf, withNames } from "./naming.js";
import { whyNot } from "./objections.js";
import { Play } from "./play.js";
import { opened } from "./saves.js";
import { remember, remembered } from "./storage.js";
import { tableView } from "./table_view.js";
import { stepWords, Story } from "./telling.js";

/** Milliseconds between the computer's steps. */
const PACES = { slow: 1600, steady: 700, quick: 30 };
const MOST_ANNOUNCED = 5;

/**
 * @typedef {{redraw: () => void, announce: (words: string) => void, isShown: (tab: object) => boolean, isViewer?: boolean}} Page
 */

/** In a `dispute` nothing happens by itself, and the position can be changed by hand. */
export class Table {
  /** @param {Book} book @param {"game" | "dispute" | "score"} purpose @param {Page} page */
  constructor(book, purpose, page) {
    this.book = book;
    this.purpose = purpose;
    this.page = page;
    /** @param {string} text */
    const open = (text) =>
      opened(book.editions, text, (edition, data) => {
        if ("evening" in data)
          throw new Misfit(say("it holds an evening's scores, which go under Keep score"));
        return Play.fromJson(edition, data);
      });
    this.keeper = new Keeper(purpose, open, () => this.fresh(), page.redraw);
    this.keeper.onReplaced = () => this.arrive();
    this.isPaused = this.isWatching = this.isPlacing = this.isEnlarged = false;
    this.timer = 0;
    /** @type {Board[]} */
    this.boards = [];
    this.latest = new Story();
    /** @type {Interview | undefined} */
    this.interview = undefined;
    /** The moves that taps have left to choose from. @type {Instance[] | undefined} */
    this.narrowed = undefined;
    /** @type {{title: string, objection?: Objection, instance?: Instance, isNew: boolean} | undefined} */
    this.verdict = undefined;
    /** The move last asked about. @type {Instance | undefined} */
    this.asked = undefined;
    /** @type {Hand[] | undefined} */
    this.knownHands = undefined;
  }

  get play() {
    return this.keeper.kept;
  }

  /** A new game for the same company. @param {Play} [like] @returns {Play} */
  fresh(like) {
    const play = Play.begin(this.book.editions[0], this.purpose === "dispute");
    if (this.purpose !== "dispute") play.settle();
    const { names = [], seats = [], hasRealDice = this.purpose === "score" } = like ?? {};
    return Object.assign(play, { names: [...names], seats: [...seats], hasRealDice });
  }

  /** @param {Example} example */
  openExample({ name, edition, steps: [setup, ...future] }) {
    const play = Play.fromJson(this.book.editions[edition], { steps: [setup], future, example: name });
    this.isPlacing = false;
    this.keeper.replace(play);
  }

  get pace() {
    return /** @type {keyof PACES} */ (
      Object.keys(PACES).find((name) => name === remembered("pace")) ?? "steady"
    );
  }

  set pace(name) {
    remember("pace", name);
  }

  /** Whether the next step is the computer's. */
  get isAutomatic() {
    const { play } = this;
    return (
      this.purpose !== "dispute" &&
      goesOn(play.situation) &&
      (this.isWatching || !!play.computer || !!play.foregone)
    );
  }

  /** @param {number} picture */
  board(picture) {
    return (this.boards[picture] ??= new Board());
  }

  /** One for each picture. */
  get hands() {
    const { edition, state, situation } = this.play;
    const legal = situation.kind === "moves" && !this.isAutomatic ? situation.enabled : [];
    return (this.knownHands ??= edition.game.pictures.map(
      (picture) => new Hand(edition, picture, state, this.isPlacing ? undefined : legal),
    ));
  }

  /** Forgets all that belonged to the last position. */
  arrive() {
    this.knownHands = this.interview = this.narrowed = this.verdict = undefined;
  }

  /** Does something to the game, keeps it, and tells what happened. @param {() => void} act */
  change(act) {
    const { play } = this;
    const known = play.steps.length;
    act();
    this.arrive();
    this.keeper.keep();
    this.page.announce(
      play.steps
        .slice(Math.max(known, play.steps.length - MOST_ANNOUNCED))
        .map((step) => stepWords(play, step))
        .join(" "),
    );
    this.page.redraw();
  }

  /** @param {Step} step */
  record(step) {
    this.isPaused = false;
    this.change(() => {
      this.play.record(step);
      if (this.purpose !== "dispute") this.play.settle();
    });
  }

  /** @param {Instance} instance */
  make(instance) {
    const { state, situation, hasRealDice } = this.play;
    if (!allows(situation, instance)) return this.ask(instance);
    if (!hasRealDice || !(attempt(state, instance) instanceof Question))
      return this.record(take(state, instance, randomChance));
    this.interview = new Interview(state, instance, (step) => this.record(step), this.page.redraw);
    this.page.redraw();
  }

  /** Asks how the game was really set up. */
  askSetup() {
    const { game } = this.play.edition;
    const done = (/** @type {Step} */ step) =>
      this.change(() => (this.play.restart(step), this.purpose !== "dispute" && this.play.settle()));
    this.interview = new Interview(start(game), { action: game.setup, args: [] }, done, this.page.redraw);
    this.page.redraw();
  }

  /** Says whether a move is allowed, and if not, why. @param {Instance} instance */
  ask(instance) {
    const { play } = this;
    const objection = whyNot(play, play.state, play.situation, instance);
    const isTold = about(play.edition, instance.action).tellsItsArguments;
    const [told] = isTold ? take(play.state, instance, firstChance).tells : [];
    const move = told ? withNames(play, told) : callOf(play, instance);
    this.asked = instance;
    this.verdict = objection
      ? { title: say("Not allowed: {move}", { move }), objection, isNew: true }
      : { title: say("Allowed: {move}", { move }), instance, isNew: true };
    this.page.redraw();
  }

  /** @param {Hand} hand @param {import("./board.js").Tap} tap */
  tap(hand, tap) {
    if (this.interview || (this.isAutomatic && !this.isPaused)) return;
    const { moves, meant, position } = hand.tap(tap);
    if (position) return this.place(position);
    if (moves?.length === 1) return this.make(moves[0]);
    this.narrowed = moves;
    this.verdict =
      meant === null
        ? {
            title: hand.chosen ? say("That piece cannot go there.") : say("No move starts there."),
            isNew: true,
          }
        : undefined;
    if (meant) this.ask(meant);
    else this.page.redraw();
  }

  /** @param {State} state */
  place(state) {
    this.change(() => this.play.startFrom(state));
  }

  /** Back to where a person last chose. In a dispute, back one step. */
  undo() {
    const { play } = this;
    [this.isPaused, this.isWatching] = [true, false];
    this.change(() => {
      do play.undo();
      while (this.purpose !== "dispute" && play.steps.length > 1 && !play.isOpen);
    });
  }

  redo() {
    const { play } = this;
    this.change(() => {
      do play.redo();
      while (this.purpose !== "dispute" && play.future.length && !play.isOpen);
      this.isPaused = play.future.length > 0;
    });
  }

  redoAll() {
    this.change(() => {
      while (this.play.future.length) this.play.redo();
    });
  }

  /** Changes only how the game is shown or played. @param {() => void} act */
  adjust(act) {
    act();
    this.arrive();
    this.keeper.keep();
    this.page.redraw();
  }

  /** Drawing it also sets the timer for the computer's next step. */
  view() {
    clearTimeout(this.timer);
    const step = () => {
      if (!this.page.isShown(this)) return;
      // The page stands still while a name is typed or a list is open.
      if (document.activeElement?.matches(".seat input, select:not([name^=seat], [name=pace])"))
        this.timer = setTimeout(step, PACES.steady);
      else this.change(() => (this.play.auto(), this.play.settle()));
    };
    if (this.isAutomatic && !this.isPaused) this.timer = setTimeout(step, PACES[this.pace]);
    return tableView(this);
  }
}
