// All that generated code calls, as `R`.

import { Fault, orElse, unlessFault } from "./faults.js";
import * as numbers from "./numbers.js";
import { spoken, values } from "./values.js";

/** @param {Site} site @param {Value[]} details @returns {never} */
function fail(site, ...details) {
  throw new Fault(site, details);
}

/**
 * A guard may ask the same thing of every move.
 * @template T @param {Formula<T>} work @returns {Formula<T>}
 */
function remembered(work) {
  /** @type {[State, T] | undefined} */
  let last;
  return (state, old) => {
    if (state !== old) return work(state, old);
    if (last?.[0] !== state) last = [state, work(state, old)];
    return last[1];
  };
}

/** @type {Context} */
const UNHEARD = {
  draw() {
    throw new Error("what is only supposed draws nothing");
  },
};

/**
 * @param {State} start @param {Procedure} run @param {Formula} value @param {Whole} otherwise
 * @param {Value[]} args
 */
function after(start, run, value, otherwise, ...args) {
  const cells = start.slice();
  return orElse(() => (run(cells, start, UNHEARD, ...args), value(cells, start)), otherwise);
}

/**
 * @param {Context} context @param {Draw} draw @param {Site} empty
 * @param {((value: Value) => Whole) | null} fits @param {((value: Value) => Whole) | null} weigh
 */
function pick(context, draw, empty, fits, weigh) {
  const fitting = fits ? draw.values.filter(fits) : draw.values;
  return fitting.length ? context.draw(draw, fitting, weigh ? fitting.map(weigh) : undefined) : fail(empty);
}

/** @param {Whole} value @param {number} digits @param {string} where */
function limited(value, digits, where) {
  if (typeof value === "bigint" && value > 0 && String(value).length > digits) {
    throw new RangeError(`${where}: the number of digits that this can have is past the limit of ${digits}`);
  }
  return value;
}

/** From 1 to `count` and round again, but 0 stays. @param {Whole} value @param {number} count */
function cycled(value, count) {
  return value && Number(numbers.remainder(numbers.subtract(value, 1), count)) + 1;
}

export const SUPPORT = {
  ...numbers,
  after,
  cycled,
  fail,
  limited,
  pick,
  remembered,
  spoken,
  unlessFault,
  values,
};
