// An evening that is scored on sheets. It keeps only what was entered, and works all else out from the rules.

import { Misfit, orElse, unlessFault } from "../../../javascript/engine/faults.js";
import { cellsOf, following, goesOn, start, take } from "../../../javascript/engine/machine.js";
import { add } from "../../../javascript/engine/numbers.js";
import { decoded, isObject, replayStep } from "../../../javascript/engine/traces.js";
import { contains } from "../../../javascript/engine/values.js";
import { attempt, Question } from "./draws.js";
import { say } from "./language.js";
import { cellLabel } from "./naming.js";
import { broken, stopped, whyNot } from "./objections.js";
import { texts } from "./saves.js";

export const EVENING_FORMAT = 1;
const MOST_STEPS = 20_000;

/**
 * A record is a step as a trace has it, or a filled sheet. `anyway` overrules what may be overruled.
 * @typedef {{action?: string, sheet?: string, entered?: Record<string, unknown>, anyway?: boolean}} Entry
 * @typedef {{at: number, sheet: Sheet, title: string, before: State, after: State, steps: Step[]}} Round
 * @typedef {{at: number, replaces: boolean, sheet?: Sheet, instances?: Instance[], objections?: Objection[]}} Need
 * @typedef {{rounds: Round[], state: State, situation?: Situation, need?: Need}} Standing
 */

/** Each cell that a sheet asks for, with its place in the state. @param {Game} game @param {Sheet} sheet */
export function cellsAsked(game, sheet) {
  return sheet.fields.flatMap((field) => {
    return cellsOf(game).flatMap((cell, place) =>
      cell.variable === game.variables[field.variable] ? [{ field, cell, place }] : [],
    );
  });
}

/** The type of what is entered. @param {SheetField} field @param {Variable} variable @returns {Scalar} */
export function typeAsked({ adds }, { type }) {
  return adds ? { kind: "number", low: 0 } : type;
}

/** @param {Sheet} sheet @param {State} state */
export function titleOf({ title, name }, state) {
  return orElse(() => title(state, state), name);
}

export class Evening {
  /** @param {Edition} edition @param {Entry[]} records */
  constructor(edition, records = []) {
    this.edition = edition;
    this.records = records;
    /** @type {string[]} */
    this.names = [];
    /**
     * What has been typed but not yet entered, by the place of its record.
     * @type {Record<string, unknown>}
     */
    this.drafts = {};
    this.hasBegun = records.length > 0;
  }

  /** Throws `Misfit`. @param {Edition} edition @param {Record<string, unknown>} data */
  static fromJson(edition, data) {
    const { records, drafts } = data;
    if (!Array.isArray(records) || !records.every(isObject))
      throw new Misfit('"records" must be a list of objects');
    records.forEach((record, at) => checkRecord(edition, record, at));
    const evening = Object.assign(new Evening(edition, records), {
      names: texts(data.names),
      drafts: isObject(drafts) ? drafts : {},
    });
    evening.hasBegun ||= data.begun === true;
    return evening;
  }

  get isWorthKeeping() {
    return this.records.length > 0;
  }

  toJson() {
    return {
      evening: EVENING_FORMAT,
      names: this.names,
      begun: this.hasBegun,
      records: this.records,
      drafts: this.drafts,
    };
  }

  /** Gives the objections, and then changes nothing. @param {Need} need @param {Entry} record */
  enter({ at, replaces }, record) {
    const records = [...this.records.slice(0, at), record, ...this.records.slice(at + +replaces)];
    const { need } = standingOf(this, records);
    if (need?.at === at && need.objections) return need.objections;
    this.records = records;
    delete this.drafts[at];
    return [];
  }
}

/** @param {Edition} edition @param {Record<string, unknown>} record @param {number} at */
function checkRecord({ game, sheets }, record, at) {
  if (record.action === game.setup.name) return void replayStep(game, undefined, record);
  if (
    [...game.rules, ...game.moves].some(({ name }) => name === record.action) &&
    Array.isArray(record.draws)
  )
    return;
  const sheet = sheets.find(({ name }) => name === record.sheet);
  if (!sheet || !isObject(record.entered))
    throw new Misfit(`record ${at + 1} is neither a step nor a sheet of this game`);
  const asked = new Map(
    cellsAsked(game, sheet).map(({ field, cell }) => [cell.name, typeAsked(field, cell.variable)]),
  );
  for (const [name, data] of Object.entries(record.entered)) {
    const type = asked.get(name);
    if (!type)
      throw new Misfit(`record ${at + 1} has \`${name.slice(0, 80)}\`, which the sheet does not ask for`);
    decoded(data, { name, type });
  }
}

/**
 * Plays the records through, as far as the rules accept them.
 * @param {Company} company @param {Entry[]} records @returns {Standing}
 */
export function standingOf(company, records) {
  const { game, sheets } = company.edition;
  /** @type {Round[]} */
  const rounds = [];
  /** @type {Pick<Step, "after" | "fault"> | undefined} */
  let last;
  let [at, awaited] = [0, /** @type {Action | undefined} */ (undefined)];

  /** @param {Objection[]} objections @returns {Standing} */
  function refused(objections) {
    const { sheet, at: place, before } = /** @type {Round} */ (rounds.pop());
    return {
      rounds,
      state: before,
      situation: following(game, { after: before }),
      need: { at: place, replaces: true, sheet, objections },
    };
  }

  for (let count = 0; ; count++) {
    const [state, situation] = [last?.after ?? start(game), last && following(game, last)];
    const instances = situation?.enabled ?? [{ action: game.setup, args: [] }];
    const round = rounds.at(-1);
    if (situation && !goesOn(situation)) {
      const flaw = stopped(company.edition, situation);
      return flaw && round ? refused([flaw]) : { rounds, state, situation };
    }
    const sheet = sheets.find(({ actions }) => instances.some(({ action }) => actions.includes(action.name)));
    if (sheet && situation) {
      if (awaited) return refused([whyNot(company, state, situation, { action: awaited, args: [] }) ?? {}]);
      // After a correction, a draw that was made here may no longer be needed.
      while (records[at]?.action) at++;
      if (records[at]?.sheet !== sheet.name)
        return { rounds, state, situation, need: { at, replaces: false, sheet } };
      const { after, objections, steps } = filled(company, sheet, state, records[at]);
      rounds.push({ at: at++, sheet, title: titleOf(sheet, state), before: state, after, steps });
      if (objections.length) return refused(objections);
      [last, awaited] = [{ after }, game.rules.find(({ name }) => name === sheet.until)];
      continue;
    }
    let step = situation?.kind === "moves" || count > MOST_STEPS ? undefined : attempt(state, instances[0]);
    if (!step || step instanceof Question) {
      const place = placeOfStep(records, at, instances);
      step = place < 0 ? undefined : recorded(game, last, records[place]);
      if (!step)
        return {
          rounds,
          state,
          situation,
          need: { at: place < 0 ? at : place, replaces: place >= 0, instances },
        };
      at = place + 1;
    }
    last = step;
    if (!round) continue;
    round.steps.push(step);
    round.after = step.after;
    if (step.action === awaited) awaited = undefined;
    const held = promisesOf(company.edition, round.sheet, records[round.at]);
    const flaws = step.fault ? [] : broken(held, step.after, step.before);
    if (flaws.length) return refused(flaws);
  }
}

/**
 * The next record of one of these actions, before any further sheet, or -1.
 * @param {Entry[]} records @param {number} from @param {Instance[]} instances
 */
function placeOfStep(records, from, instances) {
  for (let place = from; records[place]?.action; place++) {
    if (instances.some(({ action }) => action.name === records[place].action)) return place;
  }
  return -1;
}

/** @param {Game} game @param {Pick<Step, "after" | "fault"> | undefined} last @param {Entry} record */
function recorded(game, last, record) {
  try {
    return replayStep(game, last, record);
  } catch (thrown) {
    if (thrown instanceof Misfit) return undefined;
    throw thrown;
  }
}

/**
 * The state that a sheet's entries lead to, and what is wrong with them.
 * @param {Company} company @param {Sheet} sheet @param {State} before @param {Entry} record
 */
function filled(company, sheet, before, { entered = {}, anyway }) {
  const { game } = company.edition;
  const cells = before.slice();
  /** @type {Objection[]} */
  const objections = [];
  for (const { field, cell, place } of cellsAsked(game, sheet).filter(({ cell }) =>
    Object.hasOwn(entered, cell.name),
  )) {
    const { type } = cell.variable;
    const value = /** @type {Whole} */ (
      decoded(entered[cell.name], { name: cell.name, type: typeAsked(field, cell.variable) })
    );
    cells[place] = field.adds ? add(before[place], value) : value;
    if (!contains(type, cells[place])) {
      objections.push({
        lead: say("{what} would come to {value}, more than the rules allow.", {
          what: cellLabel(company, cell, field.label),
          value: String(cells[place]),
        }),
      });
    }
  }
  if (objections.length) return { after: before, objections, steps: [] };
  const action = {
    ...game.setup,
    run: /** @type {Procedure} */ ((state, _, context) => sheet.run(state, before, context)),
  };
  const { after, fault, tells } = take(cells, { action, args: [] }, () => 0);
  try {
    if (fault) throw fault;
    for (const { holds, culprits, subject, words, text, binds } of sheet.expectations) {
      if ((anyway && !binds) || holds(after, before)) continue;
      const named = (culprits?.(after, before) ?? []).map(
        (value) => /** @type {[Value, Type]} */ ([value, subject]),
      );
      objections.push({
        words,
        text: words.length ? undefined : text,
        subject: named,
        canBeOverruled: !binds,
      });
    }
  } catch (thrown) {
    objections.push({
      lead: say("The rules go wrong here, so play stops."),
      text: unlessFault(thrown).message,
    });
  }
  objections.push(...broken(promisesOf(company.edition, sheet, { anyway }), after));
  /** @type {Step[]} */
  const steps = tells.length ? [{ action: game.setup, args: [], draws: [], before, after, tells }] : [];
  return { after, objections, steps };
}

/**
 * Those that a sheet must keep. One that is not proved may be wrong, so the host can overrule it.
 * @param {Edition} edition @param {Sheet} sheet @param {Entry} record
 */
function promisesOf({ promises }, sheet, { anyway }) {
  return promises.filter(({ name, isProved }) => sheet.promises.includes(name) && (isProved || !anyway));
}
