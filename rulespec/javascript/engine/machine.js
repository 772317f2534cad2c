// One game, ready to play: what may happen in a state, and what an action does to it.

import { unlessFault } from "./faults.js";
import { capital, equal, indexedName, product } from "./values.js";

/** The state before setup. @param {Game} game @returns {State} */
export function start(game) {
  return game.variables.flatMap((variable) =>
    variable.start.flatMap(([value, run]) => Array(run).fill(value)),
  );
}

/** @type {WeakMap<Game, Cell[]>} */
const CELLS = new WeakMap();

/** What each place in a state holds. @param {Game} game @returns {Cell[]} */
export function cellsOf(game) {
  const cells =
    CELLS.get(game) ??
    game.variables.flatMap((variable) => {
      // A die with gaps among its faces still has a cell for each number between them.
      const places = /** @type {Whole[][]} */ (
        product(variable.indexes.map((type) => ({ ...type, only: undefined })))
      );
      return places.map((indexes) => ({
        name: indexedName(variable.name, indexes, variable.indexes),
        variable,
        indexes,
      }));
    });
  CELLS.set(game, cells);
  return cells;
}

/**
 * An action that the caller knows to be available.
 * @param {State} before @param {Instance} instance @param {Chance} chance
 */
export function take(before, { action, args }, chance) {
  /** @type {Step} */
  const step = { action, args, before, after: before, draws: [], tells: [] };
  const cells = before.slice();
  /** @type {Context} */
  const context = {
    draw(draw, fitting, weights) {
      const value = chance(draw, fitting, weights);
      step.draws.push({ draw, value });
      return value;
    },
    told: (words) => step.tells.push(capital(words)),
  };
  try {
    action.run(cells, before, context, ...args);
    step.after = cells;
  } catch (thrown) {
    step.fault = unlessFault(thrown);
  }
  return step;
}

/** @param {Game} game @param {State} state @returns {Partial<Situation>} */
function look(game, state) {
  if (game.finish(state, state)) {
    const results = game.results.flatMap((result) => {
      return product(result.parameters).map((args) => ({
        result,
        args,
        value: result.value(state, state, ...args),
      }));
    });
    return { kind: "finished", results };
  }
  const holding = game.rules.filter((rule) => rule.guard?.(state, state));
  if (holding.length) {
    const applying = holding.filter(
      (rule) => !holding.some((other) => rule.overriddenBy.includes(other.name)),
    );
    return {
      kind: applying.length === 1 ? "rule" : "clash",
      enabled: applying.map((action) => ({ action, args: [] })),
    };
  }
  const enabled = game.moves.flatMap((action) =>
    (action.legal?.(state, state) ?? []).map((args) => ({ action, args })),
  );
  const players = enabled.map(({ action, args }) => action.by?.(state, state, ...args) ?? 0);
  return { kind: enabled.length ? "moves" : "stuck", enabled, players };
}

/**
 * A fault is one more way for play to stop.
 * @param {Game} game @param {Pick<Step, "after" | "fault">} step @returns {Situation}
 */
export function following(game, { after, fault }) {
  /** @type {Situation} */
  const stopped = { kind: "fault", enabled: [], players: [], results: [] };
  try {
    return { ...stopped, ...(fault ? { fault } : look(game, after)) };
  } catch (thrown) {
    return { ...stopped, fault: unlessFault(thrown) };
  }
}

/** @param {Situation} situation */
export function goesOn({ kind }) {
  return kind === "rule" || kind === "moves";
}

/** @param {Situation} situation @param {Instance} instance */
export function allows(situation, { action, args }) {
  return (
    goesOn(situation) && situation.enabled.some((each) => each.action === action && equal(each.args, args))
  );
}
