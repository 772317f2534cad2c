// Sources of chance: where an action gets its rolls, picks and shuffles.

import { equal } from "./values.js";

/** Every draw takes its first value, and a shuffle deals in order. @type {Chance} */
export const firstChance = (draw, fitting = []) => {
  if (draw.kind === "pick") return fitting[0];
  return draw.kind === "shuffle" ? draw.values : Array(lengthOf(draw)).fill(draw.values[0]);
};

/** @param {number} count */
export function below(count) {
  return Math.floor(Math.random() * count);
}

/** @type {Chance} */
export const randomChance = (draw, fitting = [], weights) => {
  if (draw.kind === "roll")
    return Array.from({ length: lengthOf(draw) }, () => draw.values[below(draw.values.length)]);
  if (draw.kind === "shuffle") {
    const deck = [...draw.values];
    return draw.values.map(() => deck.splice(below(deck.length), 1)[0]);
  }
  if (!weights) return fitting[below(fitting.length)];
  const total = weights.reduce((/** @type {bigint} */ sum, weight) => sum + BigInt(weight), 0n);
  let lot = (total * BigInt(below(2 ** 52))) >> 52n;
  return fitting[weights.findIndex((weight) => (lot -= BigInt(weight)) < 0n)];
};

/**
 * Whether chance could give this value of the draw's type.
 * @param {Draw} draw @param {Value} value @param {Value[]} fitting
 */
export function isPossible(draw, value, fitting = []) {
  if (draw.kind === "pick") return fitting.some((each) => equal(each, value));
  const items = /** @type {Value[]} */ (value);
  return (
    items.every((item) => draw.values.includes(item)) &&
    (draw.kind === "roll" || new Set(items).size === items.length)
  );
}

/** How many dice it rolls, or cards it deals. @param {Draw} draw */
export function lengthOf(draw) {
  return /** @type {ListType} */ (draw.type).length;
}
