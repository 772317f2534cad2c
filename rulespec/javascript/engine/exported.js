// What `rulespec export --to js` offers. docs/export.md describes it.

import { drawings } from "./drawing.js";
import { Misfit } from "./faults.js";
import { cellsOf, following, goesOn } from "./machine.js";
import { SUPPORT } from "./support.js";
import { svg } from "./svg.js";
import { FORMAT, isObject, otherOption, replaying } from "./traces.js";
import { indexedName, toJson } from "./values.js";

/** @param {Situation} situation */
function outcome(situation) {
  const results = situation.results.map(({ result, args, value }) => {
    return [indexedName(result.name, args, result.parameters), toJson(value, result.type)];
  });
  return { ending: goesOn(situation) ? "unfinished" : situation.kind, results: Object.fromEntries(results) };
}

/** @param {(support: typeof SUPPORT) => Game} generated */
export function exported(generated) {
  const game = generated(SUPPORT);

  /** @param {unknown} trace */
  function played(trace) {
    if (!isObject(trace) || trace.format !== FORMAT)
      throw new Misfit(`a trace is a JSON object with "format": ${FORMAT}`);
    const other = otherOption(game, trace.options);
    if (other)
      throw new Misfit(`this trace sets \`${other}\` to another value than this module was exported with`);
    return replaying(game, trace.steps);
  }

  /** @param {unknown} trace */
  function lastStep(trace) {
    let last;
    for (const step of played(trace)) last = step;
    return /** @type {Step} */ (last);
  }

  /** @param {unknown} trace */
  function* steps(trace) {
    for (const step of played(trace)) {
      const situation = following(game, step);
      const state = cellsOf(game).map(({ name, variable }, place) => [
        name,
        toJson(step.after[place], variable.type),
      ]);
      const legal = (goesOn(situation) ? situation.enabled : []).map(({ action, args }) => {
        return [action.name, args.map((arg, place) => toJson(arg, action.parameters[place].type))];
      });
      yield {
        state: Object.fromEntries(state),
        legal,
        told: step.tells,
        fault: situation.fault?.message ?? null,
        ...outcome(situation),
      };
    }
  }

  /** @param {unknown} trace @param {string} [name] */
  function draw(trace, name) {
    const picture = game.pictures.find((each) => (name === undefined ? each.isPosition : each.name === name));
    if (!picture)
      throw new Error(
        `${game.title} has no picture ${name === undefined ? "of the position" : `\`${name}\``}`,
      );
    const { action, before, after } = lastStep(trace);
    const drawn = drawings(game, picture, after, action === game.setup ? after : before);
    return svg(game.style, drawn.find((shapes) => shapes.length) ?? [], picture.title);
  }

  return {
    title: game.title,
    steps,
    draw,
    replay: (/** @type {unknown} */ trace) => outcome(following(game, lastStep(trace))),
  };
}
