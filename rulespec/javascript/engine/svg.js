// Draws shapes as SVG, as rulespec/pictures/svg.py does for the book.

import { bounds, grouped, placeOf } from "./drawing.js";
import { escaped, fittedText, points, polygon, tag } from "./ink.js";

export const UNIT = 40;
const MARGIN = 4;
const TEXT = 0.55 * UNIT;
const HEAD = 11;

/** @param {Box} box @returns {Box} */
export function scaled({ x, y, width, height }) {
  return { x: x * UNIT, y: y * UNIT, width: width * UNIT, height: height * UNIT };
}

/** @param {Box} box */
export function centre({ x, y, width, height }) {
  return [(x + width / 2) * UNIT, (y + height / 2) * UNIT];
}

/**
 * The attributes of the whole, all that lies under the pieces, and each piece.
 * @param {Style} style @param {Shape[]} shapes
 */
export function layers(style, shapes) {
  const of = (/** @type {string[]} */ ...kinds) => shapes.filter(({ kind }) => kinds.includes(kind));
  const covered = new Set(of("piece").map(placeOf));
  const ground = [
    of("cell")
      .map((cell) => cellOf(style, cell))
      .join(""),
    ...of("mark").map((each) => mark(style, each, covered.has(placeOf(each)))),
    ...paths(of("arrow")).map(({ from, to, colour }) => arrow(from, to, style.palette[colour][1])),
    ...of("cell", "label")
      .filter(({ text }) => text)
      .map((shape) => words(style, shape)),
  ];
  const { x, y, width, height } = scaled(bounds(shapes));
  const size = { width: width + 2 * MARGIN, height: height + 2 * MARGIN };
  const viewBox = [x - MARGIN, y - MARGIN, size.width, size.height].join(" ");
  const attributes = {
    xmlns: "http://www.w3.org/2000/svg",
    role: "img",
    "font-family": style.fonts,
    ...size,
    viewBox,
  };
  return {
    attributes,
    ground,
    pieces: laidOut(shapes).map((each) =>
      known(style, `piece ${each.x} ${each.y} ${each.radius} ${each.shape.colour} ${each.shape.text}`, () =>
        piece(style, each),
      ),
    ),
  };
}

/** @param {Style} style @param {Shape[]} shapes @param {string} title */
export function svg(style, shapes, title) {
  const { attributes, ground, pieces } = layers(style, shapes);
  return tag("svg", attributes, [tag("title", {}, escaped(title)), ...ground, ...pieces].join(""));
}

/** @param {Style} style @param {Shape} shape */
function words(style, shape) {
  const [box, pad] = [scaled(shape), shape.align === "centre" ? 2 : 8];
  const look = {
    fill: style.palette[shape.kind === "label" ? shape.colour : 0][1],
    "font-weight": shape.size > 1 ? "bold" : "normal",
  };
  return fittedText(
    shape.text,
    { ...box, x: box.x + pad, width: box.width - 2 * pad },
    TEXT * shape.size,
    shape.align,
    look,
  );
}

/**
 * Under a piece, a cross or a ring reaches out around it, and any other sign moves to the corner.
 * @param {Style} style @param {Shape} shape @param {boolean} isCovered
 */
function mark(style, shape, isCovered) {
  const [side, colour] = [Math.min(shape.width, shape.height) * UNIT, style.palette[shape.colour][1]];
  let [x, y] = centre(shape);
  let reach = side * (isCovered ? 0.46 : 0.34);
  if (isCovered && ["star", "dot"].includes(shape.sign))
    [x, y, reach] = [x + side * 0.32, y - side * 0.32, side * 0.16];
  if (shape.sign === "star")
    return tag("polygon", {
      points: polygon(
        x,
        y,
        Array(5)
          .fill([reach * 1.15, reach / 2])
          .flat(),
      ),
      fill: colour,
    });
  if (shape.sign === "dot") return tag("circle", { cx: x, cy: y, r: reach / 2, fill: colour });
  const stroke = { stroke: colour, "stroke-width": reach / 6 };
  if (shape.sign === "ring") return tag("circle", { cx: x, cy: y, r: reach, fill: "none", ...stroke });
  const strokes = [reach, -reach].map(
    (way) =>
      `M${points([
        [x - reach, y - way],
        [x + reach, y + way],
      ])}`,
  );
  return tag("path", { d: strokes.join(""), ...stroke, "stroke-linecap": "round" });
}

/** @param {Shape} first @param {Shape} second */
function continues(first, second) {
  const [ax, ay, bx, by] = [
    first.to_x - first.x,
    first.to_y - first.y,
    second.to_x - second.x,
    second.to_y - second.y,
  ];
  const touching = first.to_x === second.x && first.to_y === second.y && first.colour === second.colour;
  return (
    touching && ax * by === ay * bx && ax * bx + ay * by > 0 && Math.max(Math.abs(bx), Math.abs(by)) === 1
  );
}

/** An arrow that goes straight on from the one before it makes that one longer. @param {Shape[]} arrows */
function paths(arrows) {
  /** @type {Shape[]} */
  const joined = [];
  for (const next of arrows) {
    const last = joined[joined.length - 1];
    if (last && continues(last, next)) Object.assign(last, { to_x: next.to_x, to_y: next.to_y });
    else if (next.x !== next.to_x || next.y !== next.to_y) joined.push({ ...next });
  }
  const steps = new Set([...arrows, ...joined].map((a) => `${a.x} ${a.y} ${a.to_x} ${a.to_y}`));
  return joined.map((a) => {
    const ends = [centre(a), centre({ ...a, x: a.to_x, y: a.to_y })];
    const [dx, dy] = direction(ends[0], ends[1]);
    // Two arrows that run opposite ways along one line each keep to their own side.
    const aside = steps.has(`${a.to_x} ${a.to_y} ${a.x} ${a.y}`) ? UNIT / 5 : 0;
    const [from, to] = ends.map(([x, y]) => [x + dy * aside, y - dx * aside]);
    return { from, to, colour: a.colour };
  });
}

/** @param {number[]} from @param {number[]} to */
function direction([x, y], [toX, toY]) {
  const length = Math.hypot(toX - x, toY - y) || 1;
  return [(toX - x) / length, (toY - y) / length];
}

/**
 * A dashed one shows where a piece came from.
 * @param {number[]} from @param {number[]} to @param {string} shade
 */
export function arrow(from, to, shade, dashed = false) {
  const [dx, dy] = direction(from, to);
  const short = dashed ? UNIT * 0.42 : 4;
  const tip = [to[0] - dx * short, to[1] - dy * short];
  const neck = [tip[0] - dx * HEAD, tip[1] - dy * HEAD];
  const wings = [HEAD / 2, -HEAD / 2].map((side) => [neck[0] + dy * side, neck[1] - dx * side]);
  const start = dashed ? from : [from[0] + dx * short, from[1] + dy * short];
  return (
    (dashed ? tag("circle", { cx: from[0], cy: from[1], r: 4, fill: shade }) : "") +
    tag("polyline", {
      points: points([start, neck]),
      stroke: shade,
      "stroke-width": 3,
      "stroke-dasharray": dashed ? "6 4" : "none",
    }) +
    tag("polygon", { points: points([tip, ...wings]), fill: shade })
  );
}

/** Where each piece is drawn. Pieces in one place share it, in rows. @param {Shape[]} shapes */
export function laidOut(shapes) {
  const marked = new Set(shapes.filter(({ kind }) => kind === "mark").map(placeOf));
  return [
    ...grouped(
      shapes.filter(({ kind }) => kind === "piece"),
      placeOf,
    ),
  ].flatMap(([place, pile]) => {
    const [{ width, height }, [x, y]] = [scaled(pile[0]), centre(pile[0])];
    const room = (/** @type {number} */ count) =>
      Math.min(width / count, height / Math.ceil(pile.length / count));
    const columns = pile
      .map((_, fewer) => pile.length - fewer)
      .reduce((best, count) => (room(count) > room(best) ? count : best));
    const [rows, pitch, share] = [
      Math.ceil(pile.length / columns),
      room(columns),
      marked.has(place) ? 0.34 : 0.43,
    ];
    return pile.map((shape, number) => {
      if (pile.length === 2 && width === height) {
        // Corner to corner, each is larger than side by side.
        const shift = (number - 0.5) * width * 0.42;
        return { shape, x: x + shift, y: y + shift, radius: width * 0.68 * share };
      }
      const [row, column] = [Math.floor(number / columns), number % columns];
      return {
        shape,
        x: x + (column - (columns - 1) / 2) * pitch,
        y: y + (row - (rows - 1) / 2) * pitch,
        radius: pitch * share,
      };
    });
  });
}

/** @param {Style} style @param {{shape: Shape, x: number, y: number, radius: number}} placed */
function piece(style, { shape, x, y, radius }) {
  const [radii, turn] = style.outlines[Math.max(0, shape.colour - 1) % style.outlines.length];
  const [light, ink] = [style.light.find(([colour]) => colour === shape.colour)?.[1], style.palette[0][1]];
  const outline = polygon(
    x,
    y,
    radii.map((share) => radius * share),
    turn,
  );
  const paint = {
    fill: light ?? style.palette[shape.colour][1],
    stroke: ink,
    "stroke-width": radius / 16,
    "stroke-linejoin": "round",
  };
  const box = { x: x - radius * 0.8, y: y - radius * 1.1, width: radius * 1.6, height: radius * 2.2 };
  const look = { fill: light ? ink : "#ffffff", "font-weight": "bold" };
  return (
    tag("polygon", { points: outline, ...paint }) + fittedText(shape.text, box, radius * 1.25, "centre", look)
  );
}

/** @param {Style} style @param {Shape} cell */
function cellOf(style, cell) {
  return known(style, `cell ${placeOf(cell)} ${cell.colour}`, () => {
    return tag("rect", { ...scaled(cell), fill: style.palette[cell.colour][0], stroke: style.palette[0][1] });
  });
}

/** @type {WeakMap<Style, Map<string, string>>} */
const KNOWN = new WeakMap();

/**
 * Most shapes are the same from one position to the next.
 * @param {Style} style @param {string} key @param {() => string} markup
 */
function known(style, key, markup) {
  const kept = KNOWN.get(style) ?? new Map();
  KNOWN.set(style, kept);
  if (kept.size > style.mostShapes) kept.clear();
  if (!kept.has(key)) kept.set(key, markup());
  return /** @type {string} */ (kept.get(key));
}
