// Why a move is not allowed, and what is wrong with a position.

import { orElse } from "../../../javascript/engine/faults.js";
import { allows } from "../../../javascript/engine/machine.js";
import { say } from "./language.js";
import { about, callOf } from "./naming.js";

/**
 * The first condition that does not hold, and how many before it do.
 * @param {Edition} edition @param {State} state @param {Instance} instance
 */
export function firstUnmet(edition, state, { action, args }) {
  const { conditions } = about(edition, action);
  const met = conditions.findIndex(({ holds }) => !orElse(() => holds(state, state, ...args), 0));
  return { condition: conditions[met], met: met < 0 ? conditions.length : met };
}

/**
 * Nothing, if it is allowed.
 * @param {Company} company @param {State} state @param {Situation} situation @param {Instance} instance
 * @returns {Objection | undefined}
 */
export function whyNot(company, state, situation, instance) {
  const [{ edition }, { action, args }] = [company, instance];
  if (allows(situation, instance)) return undefined;
  if (["finished", "fault", "clash"].includes(situation.kind))
    return stopped(edition, situation) ?? { lead: say("The game is over.") };
  const { condition } = firstUnmet(edition, state, instance);
  if (condition && (situation.kind !== "rule" || !action.by)) {
    const reason = orElse(() => condition.reason?.(state, state, ...args), 0);
    if (reason)
      return {
        ...reason[0],
        subject: reason[0].subjects.map((type, place) => [/** @type {Value} */ (reason[place + 1]), type]),
      };
    return condition.words.length
      ? { words: condition.words, link: condition.link }
      : { ...passage(about(edition, action)), text: condition.text };
  }
  const limit = condition ? undefined : orElse(() => limited(company, state, situation, instance), undefined);
  if (limit || situation.kind !== "rule") return limit ?? passage(about(edition, action));
  const first = about(edition, situation.enabled[0].action);
  return { lead: say("Something else comes first: {rule}.", { rule: first.label }), ...passage(first) };
}

/** @param {Passage} whole */
function passage({ words, link }) {
  return { words, link };
}

/**
 * The `forbid` or `must` that rules out a move.
 * @param {Company} company @param {State} state @param {Situation} situation @param {Instance} instance
 */
function limited(company, state, situation, instance) {
  /** @param {Instance} move @param {Limit["kind"]} wanted */
  const madeTrue = ({ action, args }, wanted) => {
    return about(company.edition, action).limits.filter(
      ({ kind, comesTrue }) => kind === wanted && comesTrue(state, state, ...args),
    );
  };
  const quoted = (/** @type {Limit} */ limit) => ({
    ...passage(limit),
    text: limit.words.length ? undefined : limit.text,
  });
  const [forbidden] = madeTrue(instance, "forbid");
  if (forbidden) return quoted(forbidden);
  const met = madeTrue(instance, "must").map(({ name }) => name);
  for (const other of situation.kind === "moves" ? situation.enabled : []) {
    const better = madeTrue(other, "must");
    const missed = better.filter(({ name }) => !met.includes(name));
    if (missed.length && better.length - missed.length === met.length) {
      return {
        lead: say("Another move meets this rule: {move}.", { move: callOf(company, other) }),
        ...quoted(missed[0]),
      };
    }
  }
  return undefined;
}

/**
 * What has stopped play, or would confuse it, short of the finish.
 * @param {Edition} edition @param {Situation} situation @returns {Objection | undefined}
 */
export function stopped(edition, { kind, fault, enabled, players }) {
  if (fault) return { lead: say("The rules go wrong here, so play stops."), text: fault.message };
  if (kind === "stuck") return { lead: say("The game is not over, but nobody can do anything.") };
  if (kind === "clash") {
    const rules = enabled.map(({ action }) => about(edition, action).label).join(say(", "));
    return { lead: say("Several rules apply at once, so play stops: {rules}.", { rules }) };
  }
  return new Set(players).size > 1 ? { lead: say("More than one player may move here.") } : undefined;
}

/**
 * The promises that a position breaks, and those about steps if it has a state `before`.
 * @param {Invariant[]} promises @param {State} state @param {State} [before] @returns {Objection[]}
 */
export function broken(promises, state, before) {
  return promises
    .filter(
      ({ isOfSteps, holds }) => (before || !isOfSteps) && !orElse(() => holds(state, before ?? state), 0),
    )
    .map((promise) => ({
      lead: promise.isProved
        ? say("No real game comes to this. It breaks a promise that is proved:")
        : say("This breaks a promise of the rules, one that is not proved:"),
      ...passage(promise),
      canBeOverruled: !promise.isProved,
    }));
}
