// What a tap on a picture means. A picture says nothing of moves, so each is tried, and the drawings
// compared.

import { firstChance } from "../../../javascript/engine/chance.js";
import { drawings, grouped, placeOf, Undrawable } from "../../../javascript/engine/drawing.js";
import { orElse } from "../../../javascript/engine/faults.js";

// Past this, the list is the only way to move.
const MOST_TRIED = 3000;
const MOST_WRITES = 6;

/**
 * A move takes any of its `pieces` to the place beside it. One that moves no piece changes its `places`.
 * @typedef {{from: Shape, to: Box}} Shift
 * @typedef {{instance: Instance, shifts: Shift[], places: Box[]}} Gesture
 */

/** The same for two shapes that look alike. @param {Shape} shape */
export function lookOf(shape) {
  return `${shape.kind} ${placeOf(shape)} ${shape.colour} ${shape.sign} ${shape.text}`;
}

/** @param {Shape} a @param {Shape} [b] */
function alike(a, b) {
  return (
    !!b &&
    a.x === b.x &&
    a.y === b.y &&
    a.kind === b.kind &&
    a.colour === b.colour &&
    a.text === b.text &&
    a.sign === b.sign &&
    a.width === b.width &&
    a.height === b.height
  );
}

/** One picture in one position, and how other positions differ from it. */
export class Scene {
  /** @param {Game} game @param {Picture} picture @param {State} state */
  constructor(game, picture, state) {
    this.game = game;
    this.picture = picture;
    this.state = state;
    this.shapes = this.drawn(state) ?? [];
  }

  /** @param {State} state */
  drawn(state) {
    try {
      return drawings(this.game, this.picture, state, state, false)[0];
    } catch (thrown) {
      if (thrown instanceof Undrawable) return undefined;
      throw thrown;
    }
  }

  /**
   * The pieces that have gone elsewhere, and the other shapes that have come or gone.
   * @param {State} state
   */
  changes(state) {
    const now = this.drawn(state) ?? this.shapes;
    const come = now.filter((shape, place) => !alike(shape, this.shapes[place]));
    let gone = this.shapes.filter((shape, place) => !alike(shape, now[place]));
    /** @type {Shift[]} */
    const shifts = [];
    /** @param {(old: Shape, shape: Shape) => boolean} match */
    const pair = (match) => {
      gone = gone.filter((from) => {
        const place = come.findIndex((shape) => match(from, shape));
        const [to] = place < 0 ? [] : come.splice(place, 1);
        if (to && placeOf(to) !== placeOf(from)) shifts.push({ from, to });
        return !to;
      });
    };
    pair(alike);
    // A piece may change its words as it moves, as when it is crowned.
    const arePieces = (/** @type {Shape} */ a, /** @type {Shape} */ b) =>
      a.kind === "piece" && b.kind === "piece" && a.colour === b.colour && placeOf(a) !== placeOf(b);
    pair((a, b) => arePieces(a, b) && a.text === b.text);
    pair(arePieces);
    return { shifts, come, gone };
  }

  /**
   * What a move would do, allowed or not, as far as it gets. Nothing, if chance has a say.
   * @param {Instance} instance @returns {Gesture}
   */
  gesture(instance) {
    const cells = this.state.slice();
    let isLuck = false;
    /** @type {Chance} */
    const draw = (...asked) => ((isLuck = true), firstChance(...asked));
    orElse(() => instance.action.run(cells, this.state, { draw }, ...instance.args), null);
    if (isLuck) return { instance, shifts: [], places: [] };
    const { shifts, come, gone } = this.changes(cells);
    // A piece that another lands on was not the one chosen.
    const free = shifts.filter(({ from }) => !shifts.some(({ to }) => placeOf(to) === placeOf(from)));
    if (shifts.length || !instance.args.length)
      return { instance, shifts: free.length ? free : shifts, places: [] };
    const places = this.placesOf(come, gone);
    const isSpread = places.length > 1 && places[0].kind !== "piece";
    return { instance, shifts: [], places: (isSpread && this.firstChanged(instance)) || places };
  }

  /**
   * The most telling of the shapes that have changed, one for each place.
   * @param {Shape[]} come @param {Shape[]} gone
   */
  placesOf(come, gone) {
    const stood = new Set(this.shapes.filter(({ kind }) => kind === "piece").map(placeOf));
    const of = (/** @type {string} */ wanted) => [...come, ...gone].filter(({ kind }) => kind === wanted);
    const put = come.filter((shape) => shape.kind === "piece" && !stood.has(placeOf(shape)));
    const changed =
      [put, of("piece"), of("mark"), of("cell"), of("label")].find((shapes) => shapes.length) ?? [];
    return [...grouped(changed, placeOf).values()].map(([shape]) => shape);
  }

  /** Where a move that changes many places, as by sowing seeds, first shows. @param {Instance} instance */
  firstChanged({ action, args }) {
    /** @type {Shape[] | undefined} */
    let found;
    let writes = 0;
    const watched = new Proxy(this.state.slice(), {
      set: (cells, key, value) => {
        Reflect.set(cells, key, value);
        if (found || ++writes > MOST_WRITES) return true;
        const { come, gone } = this.changes(cells.slice());
        if (come.length || gone.length) found = this.placesOf(come, gone);
        return true;
      },
    });
    orElse(() => action.run(watched, this.state, { draw: firstChance }, ...args), null);
    return found;
  }

  /** The legal moves that can be made by tapping. @param {Instance[]} legal */
  gestures(legal) {
    const found = legal.length > MOST_TRIED ? [] : legal.map((instance) => this.gesture(instance));
    const moving = found.filter(({ shifts }) => shifts.length);
    // The player's own colours move in every move. Any other is being pushed or taken.
    const colours = new Set(moving[0]?.shifts.map(({ from }) => from.colour));
    for (const colour of colours)
      if (!moving.every(({ shifts }) => shifts.some(({ from }) => from.colour === colour)))
        colours.delete(colour);
    for (const each of colours.size ? moving : [])
      each.shifts = each.shifts.filter(({ from }) => colours.has(from.colour));
    const placing = found.filter(({ places }) => places.length);
    const isSolid = (/** @type {Gesture} */ { places }) =>
      ["piece", "mark"].includes(/** @type {Shape} */ (places[0]).kind);
    // Squares and words that change alike under several moves only keep score.
    const alikeOnes = grouped(placing, ({ places }) => String(places.map(placeOf).sort()));
    const tellsApart = alikeOnes.size === placing.length && (placing.length > 1 || legal.length === 1);
    return [
      ...moving,
      ...placing.filter(
        (each) => tellsApart || (isSolid(each) && (alikeOnes.size > 1 || legal.length === 1)),
      ),
    ];
  }
}
