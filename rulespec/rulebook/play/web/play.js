// One game in progress, a step at a time: who chooses, undo and redo, and its trace.

import { below, firstChance, randomChance } from "../../../javascript/engine/chance.js";
import { Misfit, orElse } from "../../../javascript/engine/faults.js";
import { cellsOf, following, goesOn, start, take } from "../../../javascript/engine/machine.js";
import { replaying, replayStep, stepJson } from "../../../javascript/engine/traces.js";
import { equal, toJson } from "../../../javascript/engine/values.js";
import { attempt, Question } from "./draws.js";
import { seatsOf } from "./naming.js";
import { texts } from "./saves.js";

export const RANDOM = "random";
// Rules that need nobody are taken at once, but only so many, in case they never end.
const MOST_AT_ONCE = 100;

/**
 * `seats` has nothing for a person, or else `RANDOM` or a strategy. `future` are steps that can be redone.
 */
export class Play {
  /** @param {Edition} edition @param {Step[]} steps */
  constructor(edition, steps) {
    this.edition = edition;
    this.steps = steps;
    this.situation = following(edition.game, this.last);
    /** @type {unknown[]} */
    this.future = [];
    /** @type {string[]} */
    this.names = [];
    /** @type {string[]} */
    this.seats = [];
    this.hasRealDice = false;
    this.example = "";
  }

  /** @param {Edition} edition */
  static begin(edition, isFixed = false) {
    const { game } = edition;
    return new Play(edition, [
      take(start(game), { action: game.setup, args: [] }, isFixed ? firstChance : randomChance),
    ]);
  }

  /** Throws `Misfit`. @param {Edition} edition @param {Record<string, unknown>} data */
  static fromJson(edition, data) {
    const play = new Play(edition, [...replaying(edition.game, data.steps)]);
    const [names, seats, [example = ""]] = [data.names, data.seats, [data.example]].map(texts);
    const future = Array.isArray(data.future) ? data.future : [];
    return Object.assign(play, { names, seats, example, future, hasRealDice: data.real_dice === true });
  }

  toJson() {
    const { names, seats, future, example } = this;
    return { names, seats, real_dice: this.hasRealDice, example, steps: this.steps.map(written), future };
  }

  /** Whether anyone has played or placed anything. */
  get isWorthKeeping() {
    return (
      this.steps.slice(1).some(({ action, draws }) => action.by || draws.length) || !!this.steps[0].given
    );
  }

  get last() {
    return this.steps[this.steps.length - 1];
  }

  get state() {
    return this.last.after;
  }

  /** @returns {Whole | undefined} */
  get mover() {
    const { state, situation, edition } = this;
    return goesOn(situation)
      ? (situation.players[0] ?? orElse(() => edition.mover?.(state, state), undefined))
      : undefined;
  }

  /** `RANDOM` or a strategy, or nothing if it is a person's turn. */
  get computer() {
    const seats = seatsOf(this.edition);
    if (this.mover !== undefined) return this.seats[seats.indexOf(this.mover)] ?? "";
    return goesOn(this.situation) && seats.length && seats.every((_, seat) => this.seats[seat]) ? RANDOM : "";
  }

  /** The step of a rule that neither chance nor a player has a say in. */
  get foregone() {
    const step = this.situation.kind === "rule" && attempt(this.state, this.situation.enabled[0]);
    return step && !(step instanceof Question) ? step : undefined;
  }

  /** @param {Step} step */
  record(step) {
    const isForeseen = JSON.stringify(stepJson(step), asText) === JSON.stringify(this.future[0], asText);
    this.future = isForeseen ? this.future.slice(1) : [];
    this.steps.push(step);
    this.situation = following(this.edition.game, step);
  }

  /** Takes the rules that follow by themselves. */
  settle() {
    for (let count = 0, step; count < MOST_AT_ONCE && (step = this.foregone); count++) this.record(step);
  }

  /** One step, as the seat's strategy would take it: any of the moves that its first fitting line has. */
  auto() {
    const { state, edition, computer } = this;
    const ranks = edition.strategies.find(({ name }) => name === computer)?.ranks;
    const { enabled } = this.situation;
    const ranked = enabled.map(({ action, args }) => {
      return orElse(
        () => Number(ranks?.[edition.game.moves.indexOf(action)]?.(state, state, ...args) ?? 0),
        Infinity,
      );
    });
    const lowest = ranked.reduce((a, b) => Math.min(a, b));
    const best = enabled.filter((_, place) => ranked[place] === lowest);
    this.record(take(state, best[below(best.length)], randomChance));
  }

  undo() {
    this.future = [stepJson(/** @type {Step} */ (this.steps.pop())), ...this.future];
    this.situation = following(this.edition.game, this.last);
  }

  redo() {
    try {
      this.record(replayStep(this.edition.game, this.last, this.future[0]));
    } catch (thrown) {
      if (!(thrown instanceof Misfit)) throw thrown;
      this.future = [];
    }
  }

  /** Whether play waits here for a person. */
  get isOpen() {
    const isWatched = seatsOf(this.edition).every((_, seat) => this.seats[seat]);
    return !this.foregone && (!this.computer || isWatched);
  }

  /** Starts afresh from a position, as a setup with some cells then set by hand. @param {State} state */
  startFrom(state) {
    const { game } = this.edition;
    const setup = replayStep(game, undefined, { ...stepJson(this.steps[0]), given: undefined });
    const changed = cellsOf(game).flatMap(({ name, variable }, place) => {
      return equal(state[place], setup.after[place]) ? [] : [[name, toJson(state[place], variable.type)]];
    });
    this.restart(setup.fault ? setup : { ...setup, after: state, given: Object.fromEntries(changed) });
  }

  /** @param {Step} setup */
  restart(setup) {
    Object.assign(this, {
      steps: [setup],
      future: [],
      example: "",
      situation: following(this.edition.game, setup),
    });
  }
}

/** @param {string} _ @param {unknown} value */
function asText(_, value) {
  return typeof value === "bigint" ? String(value) : value;
}

/** A game is kept after every step, so each step is written just once. @type {WeakMap<Step, object>} */
const WRITTEN = new WeakMap();

/** @param {Step} step */
function written(step) {
  if (!WRITTEN.has(step)) WRITTEN.set(step, stepJson(step));
  return WRITTEN.get(step);
}
