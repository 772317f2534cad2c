// Finds what a tap was meant to do, where no legal move does it: a move to explain, or a cell to set by hand.

import { placeOf } from "../../../javascript/engine/drawing.js";
import { cellsOf, start } from "../../../javascript/engine/machine.js";
import { size, values } from "../../../javascript/engine/values.js";
import { lookOf, Scene } from "./gestures.js";
import { firstUnmet } from "./objections.js";

// A search gives up after so many tries, so that a tap is answered at once.
const MOST_TRIES = 400;
const MOST_VALUES = 1000;

/** @param {Box} inner @param {Box} outer */
export function overlaps(inner, outer) {
  return (
    inner.x < outer.x + outer.width &&
    outer.x < inner.x + inner.width &&
    inner.y < outer.y + outer.height &&
    outer.y < inner.y + inner.height
  );
}

/**
 * The first arguments run fastest, since they usually say which piece moves.
 * @param {Action} action @returns {Generator<Instance>}
 */
function* instancesOf(action) {
  const each = action.parameters.map(({ type }) => (size(type) > MOST_VALUES ? [] : values(type)));
  const count = Math.min(
    MOST_TRIES,
    each.reduce((product, list) => product * list.length, 1),
  );
  for (let number = 0; number < count; number++) {
    let rest = number;
    yield {
      action,
      args: each.map((list) => [list[rest % list.length], (rest = Math.floor(rest / list.length))][0]),
    };
  }
}

/**
 * Those that differ from it in one argument, the last first.
 * @param {Instance} instance @returns {Generator<Instance>}
 */
function* neighbours({ action, args }) {
  for (const [place, { type }] of [...action.parameters.entries()].reverse()) {
    for (const value of size(type) > MOST_TRIES ? [] : values(type))
      yield { action, args: args.map((arg, at) => (at === place ? value : arg)) };
  }
}

/** @template T @param {Iterable<T>} items @param {(item: T) => unknown} fits */
function first(items, fits) {
  for (const item of items) if (fits(item)) return item;
  return undefined;
}

/**
 * The move that would take a piece anywhere, or to a place; or with no piece, the one that would fill a
 * place.
 * @param {Edition} edition @param {Scene} scene @param {Shape | undefined} piece
 * @param {Box | undefined} place
 */
export function moveMeant(edition, scene, piece, place) {
  const { game } = edition;
  /** @param {Instance} instance */
  const landing = (instance) =>
    scene.gesture(instance).shifts.find(({ from }) => piece && lookOf(from) === lookOf(piece))?.to;
  /**
   * One argument may say how far it goes, or one its row and another its column.
   * @param {Instance} seed @param {Box} onto
   */
  const aimed = (seed, onto) => {
    const near = [...neighbours(seed)].map((instance) => ({ instance, to: landing(instance) }));
    const isThere = (/** @type {Box | undefined} */ to) => to && overlaps(to, onto);
    const halfway = near.filter(({ to }) => to && (to.x === onto.x || to.y === onto.y)).slice(0, 2);
    const further = halfway.flatMap(({ instance }) => [...neighbours(instance)]);
    return near.find(({ to }) => isThere(to))?.instance ?? first(further, (each) => isThere(landing(each)));
  };
  const moving = piece ? game.moves.map((move) => first(instancesOf(move), landing)) : [];
  let found = place ? moving.map((seed) => seed && aimed(seed, place)) : moving;
  if (!moving.some(Boolean)) {
    // A move into a square that is taken may change nothing, so it is tried on the empty board too.
    const target = place ?? piece;
    const scenes = [scene, new Scene(game, scene.picture, start(game))];
    const fills = (/** @type {Instance} */ each) =>
      scenes.some((s) => s.gesture(each).places.some((box) => target && placeOf(box) === placeOf(target)));
    found = game.moves.map((move) => first(instancesOf(move), fills));
  }
  // Of several, the one that comes nearest to being allowed.
  const share = (/** @type {Instance} */ each) => firstUnmet(edition, scene.state, each).met;
  return found.filter((each) => each !== undefined).sort((a, b) => share(b) - share(a))[0];
}

/**
 * The position with one cell changed, each way that is worth a try.
 * @param {Scene} scene @param {(state: State) => unknown} matters
 */
function* nearby({ game, state }, matters) {
  for (const [place, { variable }] of cellsOf(game).slice(0, MOST_VALUES).entries()) {
    const all = /** @type {Whole[]} */ (size(variable.type) > MOST_VALUES ? [] : values(variable.type));
    const now = all.indexOf(state[place]);
    const others = [...all.slice(now + 1), ...all.slice(0, now)];
    const set = (/** @type {Whole} */ value) => state.map((old, at) => (at === place ? value : old));
    const samples =
      others.length > 4 ? [others[0], others[others.length >> 1], others[others.length - 1]] : others;
    if (samples.map(set).some(matters)) yield* others.map(set);
  }
}

/**
 * Each position in which just this piece stands elsewhere, with that place.
 * @param {Scene} scene @param {Shape} piece
 */
export function placings(scene, piece) {
  /** @param {State} state */
  const placeIn = (state) => {
    const { shifts } = scene.changes(state);
    return shifts.length === 1 && lookOf(shifts[0].from) === lookOf(piece) ? shifts[0].to : undefined;
  };
  return [...nearby(scene, placeIn)].flatMap((state) =>
    [placeIn(state)].flatMap((to) => (to ? [{ to, state }] : [])),
  );
}

/** The position with the next thing that this place can hold. @param {Scene} scene @param {Box} place */
export function cycled(scene, place) {
  /** @param {State} state */
  const changesIt = (state) => {
    const { come, gone, shifts } = scene.changes(state);
    const changed = [...come, ...gone].filter(({ kind }) => kind !== "label");
    return !shifts.length && changed.length && changed.every((shape) => placeOf(shape) === placeOf(place));
  };
  return first(nearby(scene, changesIt), changesIt);
}
