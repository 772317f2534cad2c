// What the reader has tapped so far, and what the next tap does: choose, move, explain or place by hand.

import { bounds, placeOf } from "../../../javascript/engine/drawing.js";
import { size } from "../../../javascript/engine/values.js";
import { lookOf, Scene } from "./gestures.js";
import { cycled, moveMeant, overlaps, placings } from "./guessing.js";

/**
 * @typedef {import("./board.js").Tap} Tap
 * @typedef {{moves?: Instance[], meant?: Instance | null, position?: State}} Outcome
 */

/** It serves one picture in one position. With no `legal` moves given, it places pieces by hand. */
export class Hand {
  /** @param {Edition} edition @param {Picture} picture @param {State} state @param {Instance[]} [legal] */
  constructor(edition, picture, state, legal) {
    this.edition = edition;
    this.scene = new Scene(edition.game, picture, state);
    this.gestures = legal && this.scene.gestures(legal);
    /** @type {Shape | undefined} */
    this.chosen = undefined;
    /** @type {Box[]} */
    this.picked = [];
    /** @type {ReturnType<typeof placings>} */
    this.placings = [];
  }

  /** Each move that fits the taps so far, with the places that may be tapped next. */
  get open() {
    const [look, picked] = [this.chosen && lookOf(this.chosen), this.picked.map(placeOf)];
    return (this.gestures ?? []).flatMap(({ instance, shifts, places }) => {
      const next = look ? shifts.filter(({ from }) => lookOf(from) === look).map(({ to }) => to) : places;
      const fits = next.length && picked.every((place) => places.some((box) => placeOf(box) === place));
      return fits ? [{ instance, next: next.filter((box) => !picked.includes(placeOf(box))) }] : [];
    });
  }

  /** @param {State} [before] @returns {import("./board.js").Marks} */
  marks(before) {
    const ready = new Set(this.gestures?.flatMap(({ shifts }) => shifts.map(({ from }) => lookOf(from))));
    const trails =
      before && !this.chosen
        ? this.scene.changes(before).shifts.map(({ from, to }) => ({ from: to, to: from }))
        : [];
    return {
      ready,
      chosen: this.chosen,
      picked: this.picked,
      targets: this.open.flatMap(({ next }) => next),
      trails,
    };
  }

  /**
   * `moves` are those that the taps have narrowed down to. `meant` is null if no move fits at all.
   * @param {Tap} tap @returns {Outcome}
   */
  tap({ piece, place, spot }) {
    if (!this.gestures) return this.place({ piece, place, spot });
    const { chosen, open } = this;
    const hits = (/** @type {Box} */ area) =>
      open.filter(({ next }) => next.some((box) => overlaps(box, area)));
    const isReady = piece && this.marks().ready.has(lookOf(piece));
    const aimed = hits(spot).length || isReady || !chosen || !place ? hits(spot) : hits(place);
    if (aimed.length) {
      if (!chosen)
        this.picked = [...this.picked, /** @type {Box} */ (aimed[0].next.find((box) => overlaps(box, spot)))];
      return { moves: aimed.map(({ instance }) => instance) };
    }
    // Where each move fills a column of its own, any empty square of that column will do.
    const dropped = open.filter(
      ({ instance, next }) => instance.args.length === 1 && next.length === 1 && next[0].x === place?.x,
    );
    const areColumns = !chosen && !piece && new Set(open.map(({ next }) => next[0]?.x)).size === open.length;
    if (
      areColumns &&
      dropped.length &&
      place &&
      place.y < dropped[0].next[0].y &&
      this.dropsInColumns(dropped[0].instance)
    )
      return { moves: [dropped[0].instance] };
    const hadPicked = this.picked.length > 0;
    this.picked = [];
    if (isReady) this.chosen = chosen && lookOf(chosen) === lookOf(piece) ? undefined : piece;
    if (isReady || hadPicked) return {};
    if (!piece && !place) this.chosen = undefined;
    if (!piece && !place) return {};
    return {
      meant:
        moveMeant(
          this.edition,
          this.scene,
          chosen ?? piece,
          chosen || !piece ? (place ?? spot) : undefined,
        ) ?? null,
    };
  }

  /**
   * Whether its argument can only be a column: it has no more values than the picture has columns.
   * @param {Instance} instance
   */
  dropsInColumns({ action }) {
    return size(action.parameters[0].type) <= bounds(this.scene.shapes).width;
  }

  /** @param {Tap} tap @returns {Outcome} */
  place({ piece, place, spot }) {
    const { chosen } = this;
    const at = (/** @type {Box | undefined} */ area) =>
      this.placings.find(({ to }) => area && overlaps(to, area));
    const landing = chosen && !overlaps(chosen, spot) && (at(spot) ?? at(place));
    if (landing) return { position: landing.state };
    const isSame = piece && chosen && lookOf(piece) === lookOf(chosen);
    if (chosen && !piece) return { meant: null };
    this.placings = piece && !isSame ? placings(this.scene, piece) : [];
    this.chosen = this.placings.length ? piece : undefined;
    const box = piece ?? place;
    return chosen || this.chosen || !box ? {} : { position: cycled(this.scene, box) };
  }
}
