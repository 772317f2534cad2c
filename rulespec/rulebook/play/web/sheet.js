// The form of one scoresheet: a row for each player, in the order in which they sit.

import { grouped } from "../../../javascript/engine/drawing.js";
import { isObject } from "../../../javascript/engine/traces.js";
import { capital, fromJson, toJson } from "../../../javascript/engine/values.js";
import { button, fold, form, h, submitButton } from "./dom.js";
import { cellsAsked, typeAsked } from "./evening.js";
import { field, labelled, misread } from "./fields.js";
import { say } from "./language.js";
import { cellLabel, isPlayer, nameOf, seatsOf, stateOf, subject } from "./naming.js";
import { isSeating, valuesOf } from "./scores.js";

/**
 * `typed` is what the controls held when last touched. `entered` is the record that is being corrected.
 * @typedef {object} Filling
 * @property {Sheet} sheet
 * @property {State} state
 * @property {Record<string, unknown>} entered
 * @property {unknown} typed
 * @property {(typed: Record<string, unknown>) => void} onTyped
 * @property {(entered: Record<string, unknown>, anyway: boolean) => void} onEntered
 * @property {(objections: Objection[]) => void} onMisread
 * @property {Child} refusal
 * @property {boolean} canOverrule
 * @property {Child} more
 */

/** @param {Company} company @param {Filling} filling */
export function sheetForm(company, filling) {
  const { edition } = company;
  const { sheet, state, entered } = filling;
  const asked = cellsAsked(edition.game, sheet).map(({ field: column, cell, place }) => {
    const [type, label] = [typeAsked(column, cell.variable), cellLabel(company, cell, column.label)];
    const { holdsPlayers } = stateOf(edition, cell.variable);
    const blank = column.adds ? 0 : state[place];
    const known = Object.hasOwn(entered, cell.name) ? fromJson(entered[cell.name], type) : undefined;
    const isTyped = type.kind === "number" && !holdsPlayers && !type.only;
    const value = known === blank || known === undefined ? (isTyped ? undefined : blank) : known;
    return {
      column,
      cell,
      type,
      label,
      ...field(company, { key: cell.name, label, type, value, blank, holdsPlayers }),
    };
  });

  /** @param {boolean} anyway */
  function submit(anyway) {
    const values = asked.map(({ read }) => read());
    const wrong = asked.filter((_, place) => values[place] === undefined);
    if (wrong.length) return filling.onMisread(wrong.map(({ label, type }) => misread(label, type)));
    filling.onEntered(
      Object.fromEntries(
        asked.map(({ cell, type }, place) => [cell.name, toJson(/** @type {Value} */ (values[place]), type)]),
      ),
      anyway,
    );
  }

  const seating = sheet.shown.find((shown) => isSeating(edition, shown));
  const seats = seating ? valuesOf(seating, state, state) : [];
  /** The player whose row a cell goes in: its index, or whoever sits at its indexes. @param {Cell} cell */
  const playerOf = ({ variable, indexes }) => {
    if (indexes.length === 1 && isPlayer(edition, variable.indexes[0])) return indexes[0];
    const isSeat =
      seating?.indexes.length === indexes.length &&
      seating.indexes.every((type, place) => type === variable.indexes[place]);
    return isSeat ? seats.find(({ at }) => String(at) === String(indexes))?.value : undefined;
  };
  const inRows = asked.filter(({ column, cell }) => !column.isSpare && playerOf(cell) !== undefined);
  const columns = [...new Set(inRows.map(({ column }) => column))];
  const seated = seats.map(({ value }) => value);
  const players = [...new Set([...seated, ...seatsOf(edition)])].filter((player) =>
    inRows.some(({ cell }) => playerOf(cell) === player),
  );
  const groups = grouped(/** @type {Value[]} */ (players), (player) => {
    const seat = seats[seated.indexOf(player)];
    if (!seating || seating.indexes.length < 2) return "";
    return seat ? capital(subject(company, seat.at[0], seating.indexes[0])) : say("Without a place");
  });
  const tables = [...groups].map(([title, own]) => {
    const head = h(
      "tr",
      {},
      title ? h("th", { scope: "col" }, title) : h("td"),
      columns.map(({ label }) => h("th", { scope: "col" }, label)),
    );
    const rows = own.map((player) => {
      const cells = columns.map((column) =>
        h("td", {}, inRows.find((each) => each.column === column && playerOf(each.cell) === player)?.element),
      );
      return h("tr", {}, h("th", { scope: "row" }, nameOf(company, player)), cells);
    });
    return h("div", { class: "scores entries" }, h("table", {}, h("thead", {}, head), h("tbody", {}, rows)));
  });
  const others = (/** @type {boolean} */ isSpare) =>
    asked
      .filter((each) => !inRows.includes(each) && each.column.isSpare === isSpare)
      .map((each) => labelled(each.label, each));
  const element = form(
    () => submit(false),
    tables,
    others(false),
    others(true).length > 0 && fold("spare", say("More that the rules keep track of"), () => others(true)),
    filling.refusal,
    h(
      "p",
      { class: "row" },
      submitButton("enter", say("Enter the scores")),
      filling.canOverrule && button("anyway", say("Enter them anyway"), () => submit(true)),
      filling.more,
    ),
  );
  const controls = asked.flatMap(
    (each) =>
      /** @type {HTMLInputElement[]} */ (
        each.element.matches("span") ? [...each.element.querySelectorAll("input, select")] : [each.element]
      ),
  );
  for (const control of controls) {
    const typed =
      isObject(filling.typed) && Object.hasOwn(filling.typed, control.name)
        ? filling.typed[control.name]
        : undefined;
    if (typeof typed === "boolean") control.checked = typed;
    if (typeof typed === "string") control.value = typed;
  }
  if (filling.refusal) asked.forEach(({ read }) => read());
  element.addEventListener("input", () =>
    filling.onTyped(
      Object.fromEntries(
        controls.map((each) => [each.name, each.type === "checkbox" ? each.checked : each.value]),
      ),
    ),
  );
  // The Enter key of a phone goes on to the next box, rather than sending half a round.
  element.addEventListener("keydown", (event) => {
    const next = controls
      .filter((each) => each.offsetParent)
      .sort((a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
    const place = next.indexOf(/** @type {HTMLInputElement} */ (event.target));
    if (event.key !== "Enter" || place < 0 || place === next.length - 1) return;
    event.preventDefault();
    next[place + 1].focus();
  });
  return element;
}
