// Runs a picture in a state. Its shapes are on a grid, where x runs to the right and y runs down.

import { unlessFault } from "./faults.js";

const LETTERS_IN_A_SQUARE = 4;

/** A picture that cannot be drawn. */
export class Undrawable extends Error {}

/** @param {Partial<Shape>} given @returns {Shape} */
function filled(given) {
  const { kind = "cell", x = 0, y = 0, width = +(kind !== "column"), height = 1, to_x = 0, to_y = 0 } = given;
  const { text = "", size = 1, align = "centre", sign = "cross", colour = 0, key = "", alt = "" } = given;
  return { kind, x, y, width, height, to_x, to_y, text, size, align, sign, colour, key, alt };
}

/**
 * The shapes of its figure, and then those of each sheet. Throws `Undrawable`.
 * Without the backdrop it leaves out much that is the same in every state, and is far quicker.
 * @param {Game} game @param {Picture} picture @param {State} state @param {State} old
 */
export function drawings({ style }, picture, state, old = state, withBackdrop = true) {
  /** @type {Shape[][]} */
  const found = [[]];
  let count = 0;
  /** @param {Partial<Shape>} given */
  function shape(given) {
    if (++count > style.mostShapes)
      throw new Undrawable(`a picture can hold ${style.mostShapes} shapes, and no more`);
    for (const [name, low, high] of style.ranges) {
      const value = given[name] ?? low;
      if (value < low || value > high) {
        throw new Undrawable(
          `this \`${given.kind}\` would have \`${name}\` = ${value}, but it must be in ${low}..${high}`,
        );
      }
    }
    if (given.kind === "sheet") found.push([]);
    else if (given.kind !== "position") found[found.length - 1].push(filled(given));
  }
  try {
    picture.run(state, old, { shape, withBackdrop, draw: () => 0 });
  } catch (thrown) {
    throw new Undrawable(`picture \`${picture.name}\` cannot be drawn: ${unlessFault(thrown).message}`);
  }
  return found.map(withColumns);
}

/**
 * Each `column` becomes cells, like those of the last column so far. A wider cell grows with it.
 * @param {Shape[]} drawn
 */
function withColumns(drawn) {
  const shapes = drawn.filter(({ kind }) => kind !== "column");
  for (const column of drawn.filter(({ kind }) => kind === "column")) {
    const own = shapes.filter(({ kind }) => kind === "cell");
    const cells = own.length ? own : [filled({ x: -1, width: 2 })];
    const edge = Math.max(...cells.map((cell) => cell.x + cell.width));
    const last = cells.filter((cell) => cell.x + cell.width === edge).sort((a, b) => a.y - b.y);
    const model = last.filter((cell) => cell.x === last[last.length - 1].x);
    const width =
      column.width || Math.max(model[0].width, Math.ceil([...column.text].length / LETTERS_IN_A_SQUARE));
    for (const cell of last) if (!model.includes(cell)) cell.width += width;
    shapes.push(
      ...model.map((cell, row) => ({
        ...cell,
        x: edge,
        width,
        text: row ? "" : column.text,
        key: "",
        alt: "",
      })),
    );
  }
  return shapes;
}

/** @param {Shape[]} shapes @returns {Box} */
export function bounds(shapes) {
  const xs = shapes.flatMap((s) => [s.x, s.kind === "arrow" ? s.to_x : s.x + s.width - 1]);
  const ys = shapes.flatMap((s) => [s.y, s.kind === "arrow" ? s.to_y : s.y + s.height - 1]);
  if (!shapes.length) return { x: 0, y: 0, width: 1, height: 1 };
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x + 1, height: Math.max(...ys) - y + 1 };
}

/** The same for any two shapes that stand in one place. @param {Box} box */
export function placeOf({ x, y, width, height }) {
  return `${x} ${y} ${width} ${height}`;
}

/** @template T, K @param {Iterable<T>} items @param {(item: T) => K} keyOf @returns {Map<K, T[]>} */
export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
