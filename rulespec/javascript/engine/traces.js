// The steps of a trace: writing them as JSON has them, and replaying those one by one.

import { isPossible } from "./chance.js";
import { Misfit } from "./faults.js";
import { allows, cellsOf, following, start, take } from "./machine.js";
import { fromJson, show, toJson } from "./values.js";

export const FORMAT = 1;

/** @param {unknown} data @returns {data is Record<string, unknown>} */
export function isObject(data) {
  return typeof data === "object" && data !== null && !Array.isArray(data);
}

/** @param {Step} step */
export function stepJson({ action, args, draws, given }) {
  return {
    action: action.name,
    args: args.map((arg, place) => toJson(arg, action.parameters[place].type)),
    draws: draws.map(({ draw, value }) => toJson(value, draw.type)),
    ...(given && Object.keys(given).length ? { given } : {}),
  };
}

/** @param {unknown} data @param {{name: string, type: Type}} local */
export function decoded(data, { name, type }) {
  const value = fromJson(data, type);
  if (value === undefined) throw new Misfit(`\`${name}\` cannot be ${String(data).slice(0, 80)}`);
  return value;
}

/**
 * A state with these cells set by hand.
 * @param {Game} game @param {State} state @param {Record<string, unknown>} given
 */
export function placed(game, state, given) {
  const [cells, changed] = [cellsOf(game), state.slice()];
  const places = new Map(cells.map(({ name }, place) => [name, place]));
  for (const [name, data] of Object.entries(given)) {
    const place = places.get(name);
    if (place === undefined) throw new Misfit(`there is no cell \`${name.slice(0, 200)}\``);
    changed[place] = /** @type {Whole} */ (decoded(data, { name, type: cells[place].variable.type }));
  }
  return changed;
}

/** @param {Situation} situation */
function obstacle({ kind, enabled, fault }) {
  if (fault) return `play has stopped, because ${fault.message}`;
  const names = enabled
    .slice(0, 10)
    .map(({ action }) => `\`${action.name}\``)
    .join(" and ");
  if (kind === "clash") return `play has stopped, because ${names} apply at once`;
  return kind === "finished"
    ? "the game is over"
    : kind === "rule"
      ? `it is time for rule ${names}`
      : "its `when` lines do not hold";
}

/**
 * Throws `Misfit`. With no `last` step, this is setup.
 * @param {Game} game @param {Pick<Step, "after" | "fault"> | undefined} last @param {unknown} data
 */
export function replayStep(game, last, data) {
  if (!isObject(data) || typeof data.action !== "string")
    throw new Misfit('a step is an object with "action", "args" and "draws"');
  const { args = [], draws = [], given } = data;
  if (!Array.isArray(args) || !Array.isArray(draws)) throw new Misfit('"args" and "draws" must be lists');
  const action = (last ? [...game.rules, ...game.moves] : [game.setup]).find(
    ({ name }) => name === data.action,
  );
  if (!action)
    throw new Misfit(
      last ? `there is no rule or move \`${data.action.slice(0, 200)}\`` : "the first step must be `setup`",
    );
  const { name, parameters } = action;
  if (args.length !== parameters.length)
    throw new Misfit(`\`${name}\` takes ${parameters.map((p) => p.name).join(", ") || "no arguments"}`);
  const instance = { action, args: args.map((arg, place) => decoded(arg, parameters[place])) };
  const situation = last && following(game, last);
  if (situation && !allows(situation, instance)) {
    const shown = instance.args.map((arg, place) => show(arg, parameters[place].type)).join(", ");
    throw new Misfit(`\`${name}${shown && `(${shown})`}\` is not available: ${obstacle(situation)}`);
  }
  let used = 0;
  const step = take(last?.after ?? start(game), instance, (draw, fitting) => {
    if (used === draws.length) throw new Misfit(`the draw \`${draw.name}\` is missing`);
    const value = decoded(draws[used++], draw);
    if (!isPossible(draw, value, fitting))
      throw new Misfit(`\`${draw.name}\` cannot come out as ${show(value, draw.type)} here`);
    return value;
  });
  if (used < draws.length && !step.fault)
    throw new Misfit(`\`${name}\` makes ${used} draws here, not ${draws.length}`);
  if (last || !isObject(given)) return step;
  const after = placed(game, step.after, given);
  return step.fault ? step : { ...step, after, given };
}

/** Throws `Misfit` at the first step that is not legal. @param {Game} game @param {unknown} told */
export function* replaying(game, told) {
  if (!Array.isArray(told) || !told.length) throw new Misfit('"steps" must be a list that starts with setup');
  /** @type {Step | undefined} */
  let step;
  for (const [number, data] of told.entries()) {
    try {
      step = replayStep(game, step, data);
    } catch (thrown) {
      if (thrown instanceof Misfit)
        Object.assign(thrown, { step: number, message: `step ${number}: ${thrown.message}` });
      throw thrown;
    }
    yield step;
  }
}

/**
 * The first of these options to which the game gives another value.
 * @param {Game} game @param {unknown} options
 */
export function otherOption(game, options) {
  const given = new Map(Object.entries(isObject(options) ? options : {}));
  return game.options.find(
    ([name, value]) => given.has(name) && String(given.get(name)) !== String(value),
  )?.[0];
}
