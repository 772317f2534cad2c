// Steps whose dice are told by a person.

import { firstChance } from "../../../javascript/engine/chance.js";
import { orElse } from "../../../javascript/engine/faults.js";
import { take } from "../../../javascript/engine/machine.js";

/** The draw that a step has come to, with no answer for it. */
export class Question {
  /** @param {Draw} draw @param {Value[]} fitting @param {Whole[]} [weights] */
  constructor(draw, fitting, weights) {
    this.draw = draw;
    this.fitting = fitting;
    this.weights = weights;
  }
}

/**
 * The step, or the next question. A pick of one value asks nothing.
 * @param {State} state @param {Instance} instance @param {Value[]} answers
 */
export function attempt(state, instance, answers = []) {
  try {
    return take(
      state,
      instance,
      answering(answers, (draw, fitting = [], weights) => {
        throw new Question(draw, fitting, weights);
      }),
    );
  } catch (thrown) {
    if (thrown instanceof Question) return thrown;
    throw thrown;
  }
}

/** @param {Value[]} answers @param {Chance} otherwise @returns {Chance} */
function answering(answers, otherwise) {
  let used = 0;
  return (draw, fitting, weights) =>
    fitting?.length === 1 ? fitting[0] : (answers[used++] ?? otherwise(draw, fitting, weights));
}

/**
 * For each draw, which of its dice the rules look at. To throw some again, a rule rolls all and uses those.
 * @param {State} state @param {Instance} instance @param {Chance} chance
 */
function diceUsed(state, { action, args }, chance) {
  /** @type {Set<number>[]} */
  const used = [];
  /** @type {Chance} */
  const draw = (each, fitting, weights) => {
    const [value, seen] = [chance(each, fitting, weights), new Set()];
    used.push(seen);
    if (each.kind !== "roll") return value;
    return new Proxy(/** @type {Value[]} */ (value), {
      get(roll, key) {
        if (key === Symbol.iterator) roll.forEach((_, die) => seen.add(die));
        else if (typeof key === "string" && /^\d+$/.test(key)) seen.add(Number(key));
        return Reflect.get(roll, key);
      },
    });
  };
  orElse(() => action.run(state.slice(), state, { draw }, ...args), null);
  return used;
}

/** Each roll of a step, with just the dice that count. @param {Step} step */
export function rollsOf(step) {
  let next = 0;
  const used = step.draws.some(({ draw }) => draw.kind === "roll")
    ? diceUsed(step.before, step, () => step.draws[next++].value)
    : [];
  return step.draws.flatMap(({ draw, value }, place) => {
    if (draw.kind !== "roll") return [];
    return [
      {
        draw,
        faces: /** @type {Value[]} */ (value).filter((_, die) => !used[place].size || used[place].has(die)),
      },
    ];
  });
}

/**
 * The dice that the rules look at in the roll that comes after these answers, if it comes out as `roll`.
 * @param {State} state @param {Instance} instance @param {Value[]} answers @param {Value} roll
 */
export function diceNeeded(state, instance, answers, roll) {
  const answer = answering([...answers, roll], firstChance);
  let [count, place] = [0, 0];
  const used = diceUsed(state, instance, (draw, fitting, weights) => {
    const value = answer(draw, fitting, weights);
    if (value === roll) place = count;
    count++;
    return value;
  });
  return [...used[place]].sort((a, b) => a - b);
}
