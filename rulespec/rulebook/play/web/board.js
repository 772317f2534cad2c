// A picture of the position on the page, with marks over it and taps on it.

import { bounds, drawings, grouped, placeOf, Undrawable } from "../../../javascript/engine/drawing.js";
import { tag } from "../../../javascript/engine/ink.js";
import { arrow, centre, laidOut, layers, scaled, svg, UNIT } from "../../../javascript/engine/svg.js";
import { h, lasting, svgOf } from "./dom.js";
import { lookOf } from "./gestures.js";
import { overlaps } from "./guessing.js";
import { say } from "./language.js";
import { withNames } from "./naming.js";

// A finger that misses a small piece by up to so many pixels still takes it.
const REACH = 14;
const LARGEST_SQUARE = 110;
const MANY_SQUARES = 12;

/**
 * `piece` was hit or nearly so. `place` is the smallest square under the finger, and `spot` that of the grid.
 * @typedef {{piece?: Shape, place?: Box, spot: Box}} Tap
 * @typedef {{ready: Set<string>, chosen?: Shape, targets: Box[], picked: Box[], trails: {from: Box, to: Box}[]}} Marks
 */

/** @param {Game} game @param {Picture} picture @param {State} state @param {State} old */
function shapesOf(game, picture, state, old) {
  try {
    return drawings(game, picture, state, old)[0];
  } catch (thrown) {
    if (thrown instanceof Undrawable) return [];
    throw thrown;
  }
}

/** @param {Marks} marks @param {ReturnType<typeof laidOut>} pieces @param {string} ink */
function overlay({ ready, chosen, targets, picked, trails }, pieces, ink) {
  /** @param {string} kind @param {Box[]} boxes */
  const boxes = (kind, boxes) => {
    return [...grouped(boxes, placeOf).values()].map(([box]) => {
      const { x, y, width, height } = scaled(box);
      return tag("rect", { class: kind, x: x + 3, y: y + 3, width: width - 6, height: height - 6, rx: 4 });
    });
  };
  const rings = pieces.map(({ shape, x, y, radius }) => {
    const kind = chosen && lookOf(chosen) === lookOf(shape) ? "chosen" : ready.has(lookOf(shape)) && "ready";
    return kind ? tag("circle", { class: kind, cx: x, cy: y, r: radius * 1.15 + 2 }) : "";
  });
  const arrows = trails.map(({ from, to }) => arrow(centre(from), centre(to), ink, true));
  return [
    ...arrows,
    ...boxes(chosen ? "target onto" : "target", targets),
    ...boxes("picked", picked),
    ...rings,
  ].join("");
}

/**
 * It stays on the page, and changes only what has changed, since a large board is slow to lay out and paint.
 */
export class Board {
  constructor() {
    this.drawn = svgOf("<svg><g></g><g></g><g></g></svg>");
    this.frame = h("div", { class: "frame" }, this.drawn);
    this.key = h("p", { class: "caption" });
    this.explained = "";
    /** @type {Shape[]} */
    this.shapes = [];
    /** @type {Marks | undefined} */
    this.marks = undefined;
    /** @type {(tap: Tap) => void} */
    this.tapped = () => {};
    /** What each layer holds, by its markup. @type {Map<string, Element>[]} */
    this.held = [new Map(), new Map(), new Map()];
    this.drawn.addEventListener("click", (event) => this.tapped(this.tapAt(event)));
  }

  /** Whether its squares are small for a finger. */
  get isLarge() {
    return bounds(this.shapes).width > MANY_SQUARES;
  }

  /** @param {MouseEvent} event @returns {Tap} */
  tapAt({ clientX, clientY }) {
    const { shapes, marks } = this;
    const toScreen = /** @type {DOMMatrix} */ (this.drawn.getScreenCTM());
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toScreen.inverse());
    const spot = { x: Math.floor(x / UNIT), y: Math.floor(y / UNIT), width: 1, height: 1 };
    const draws = (/** @type {Shape} */ piece) => !marks?.chosen && marks?.ready.has(lookOf(piece));
    const near = laidOut(shapes)
      .map((each) => ({ ...each, away: Math.hypot(each.x - x, each.y - y) - each.radius }))
      .filter(({ shape, away }) => overlaps(shape, spot) || (draws(shape) && away * toScreen.a < REACH))
      .sort((a, b) => a.away - b.away);
    const squares = shapes
      .filter((shape) => shape.kind === "cell" && overlaps(shape, spot))
      .sort((a, b) => a.width * a.height - b.width * b.height);
    return { piece: near[0]?.shape, place: squares[0], spot };
  }

  /** @param {number} number @param {string[]} parts */
  fill(number, parts) {
    const [layer, held, wanted] = [this.drawn.children[number], this.held[number], new Set(parts)];
    for (const [markup, element] of held) if (!wanted.has(markup) && held.delete(markup)) element.remove();
    let last;
    for (const markup of wanted) {
      if (!held.has(markup)) {
        (last ?? layer).insertAdjacentHTML(last ? "afterend" : "afterbegin", `<g>${markup}</g>`);
        held.set(markup, /** @type {Element} */ (last ? last.nextElementSibling : layer.firstElementChild));
      }
      last = held.get(markup);
    }
  }

  /**
   * @param {Company} company @param {Picture} picture @param {Step} step @param {Marks} marks
   * @param {(tap: Tap) => void} tapped @param {boolean} isEnlarged
   */
  view(company, picture, step, marks, tapped, isEnlarged) {
    const [{ game }, { drawn, frame }] = [company.edition, this];
    const shapes = shapesOf(game, picture, step.after, step.action === game.setup ? step.after : step.before);
    Object.assign(this, { shapes, marks, tapped });
    if (!shapes.length) return null;
    const named = shapes.map((shape) =>
      shape.text ? { ...shape, text: withNames(company, shape.text) } : shape,
    );
    const { attributes, ground, pieces } = layers(game.style, named);
    [ground, pieces, [overlay(marks, laidOut(shapes), game.style.palette[0][1])]].forEach((parts, n) =>
      this.fill(n, parts),
    );
    const { width, height } = bounds(shapes);
    const alts = new Set(shapes.map(({ alt }) => alt).filter(Boolean));
    const style = isEnlarged
      ? `width: max(100%, ${width * UNIT}px)`
      : `width: min(100%, ${width * (width > 8 ? UNIT : LARGEST_SQUARE)}px, ${(76 * width) / height}vh)`;
    const label = withNames(company, [picture.title || say("The position"), ...alts].join(". "));
    for (const [name, value] of Object.entries({ ...attributes, style, "aria-label": label })) {
      if (drawn.getAttribute(name) !== String(value)) drawn.setAttribute(name, String(value));
    }
    if (isEnlarged && !frame.hasAttribute("tabindex")) {
      queueMicrotask(() => (frame.scrollLeft = (frame.scrollWidth - frame.clientWidth) / 2));
    }
    if (isEnlarged) frame.tabIndex = 0;
    else frame.removeAttribute("tabindex");
    const explained = grouped(
      shapes.filter(({ key }) => key),
      ({ key }) => key,
    );
    const entries = [...explained.values()].map(([shape]) => ({
      ...shape,
      x: 0,
      y: 0,
      width: 1,
      height: 1,
      to_x: 1,
      to_y: 0,
      text: "",
      alt: "",
    }));
    if (this.explained !== (this.explained = JSON.stringify(entries))) {
      this.key.replaceChildren(...entries.map((shape) => keyEntry(game.style, shape)));
    }
    return h("div", { class: "board" }, lasting(frame), lasting(this.key));
  }
}

/** @param {Style} style @param {Shape} shape */
function keyEntry(style, shape) {
  const swatch = h("span", { "aria-hidden": "true" }, svgOf(svg(style, [shape], "")));
  return h("span", { class: "entry" }, swatch, ` ${shape.key}`);
}
