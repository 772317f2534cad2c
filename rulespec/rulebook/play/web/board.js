// A picture of the position on the page, with marks over it and taps on it.

import { bounds, drawings, grouped, placeOf, Undrawable } from "../../../javascript/engine/drawing.js";
import { tag } from "../../../javascript/engine/ink.js";
import { arrow, centre, laidOut, scaled, svg, UNIT } from "../../../javascript/engine/svg.js";
import { h, svgOf } from "./dom.js";
import { lookOf } from "./gestures.js";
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

/** @type {Map<Picture, number>} */
const scrolled = new Map();

/** Whether its squares are small for a finger. @param {Game} game @param {State} state */
export function isLarge(game, state) {
  return game.pictures.some((picture) => bounds(shapesOf(game, picture, state, state)).width > MANY_SQUARES);
}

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
  return [...arrows, ...boxes("target", targets), ...boxes("picked", picked), ...rings].join("");
}

/**
 * @param {Company} company @param {Picture} picture @param {Step} step @param {Marks} marks
 * @param {(tap: Tap) => void} tapped @param {boolean} isEnlarged
 */
export function board(company, picture, step, marks, tapped, isEnlarged) {
  const { game } = company.edition;
  const shapes = shapesOf(game, picture, step.after, step.action === game.setup ? step.after : step.before);
  if (!shapes.length) return null;
  const named = shapes.map((shape) =>
    shape.text ? { ...shape, text: withNames(company, shape.text) } : shape,
  );
  const [pieces, { width, height }] = [laidOut(shapes), bounds(shapes)];
  const alts = [...new Set(shapes.map(({ alt }) => alt).filter(Boolean))];
  const drawn = svgOf(svg(game.style, named, "", overlay(marks, pieces, game.style.palette[0][1])));
  drawn.setAttribute(
    "aria-label",
    withNames(company, [picture.title || say("The position"), ...alts].join(". ")),
  );
  drawn.style.maxWidth = isEnlarged
    ? "none"
    : `min(${width * (width > 8 ? UNIT : LARGEST_SQUARE)}px, ${(76 * width) / height}vh)`;
  drawn.style.width = isEnlarged ? `max(100%, ${width * UNIT}px)` : "100%";
  drawn.addEventListener("click", ({ clientX, clientY }) => {
    const toScreen = /** @type {DOMMatrix} */ (drawn.getScreenCTM());
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toScreen.inverse());
    const spot = { x: Math.floor(x / UNIT), y: Math.floor(y / UNIT), width: 1, height: 1 };
    const isUnder = (/** @type {Box} */ box) =>
      box.x <= spot.x && spot.x < box.x + box.width && box.y <= spot.y && spot.y < box.y + box.height;
    const near = pieces
      .map((each) => ({ ...each, away: Math.hypot(each.x - x, each.y - y) - each.radius }))
      .filter(
        ({ shape, away }) =>
          isUnder(shape) || (!marks.chosen && marks.ready.has(lookOf(shape)) && away * toScreen.a < REACH),
      )
      .sort((a, b) => a.away - b.away);
    const squares = shapes
      .filter((shape) => shape.kind === "cell" && isUnder(shape))
      .sort((a, b) => a.width * a.height - b.width * b.height);
    tapped({ piece: near[0]?.shape, place: squares[0], spot });
  });
  const frame = h(
    "div",
    { class: "frame", tabindex: isEnlarged && 0, onscroll: () => scrolled.set(picture, frame.scrollLeft) },
    drawn,
  );
  if (isEnlarged)
    queueMicrotask(
      () => (frame.scrollLeft = scrolled.get(picture) ?? (frame.scrollWidth - frame.clientWidth) / 2),
    );
  const entries = [
    ...grouped(
      shapes.filter(({ key }) => key),
      ({ key }) => key,
    ),
  ].map(([words, [shape]]) => {
    const swatch = svgOf(
      svg(game.style, [{ ...shape, x: 0, y: 0, width: 1, height: 1, to_x: 1, to_y: 0, text: "" }], ""),
    );
    swatch.setAttribute("aria-hidden", "true");
    return h("span", { class: "entry" }, swatch, ` ${words}`);
  });
  return h("div", { class: "board" }, frame, entries.length > 0 && h("p", { class: "caption" }, entries));
}
