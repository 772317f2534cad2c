// Results, standings and seating, as lists and tables.

import { grouped } from "../../../javascript/engine/drawing.js";
import { orElse } from "../../../javascript/engine/faults.js";
import { capital, product } from "../../../javascript/engine/values.js";
import { h } from "./dom.js";
import { decimal, listed, say } from "./language.js";
import { bare, isPlayer, nameOf, seatsOf, subjects } from "./naming.js";

/** @param {Shown} shown @param {State} state @param {State} old */
export function valuesOf({ indexes, value }, state, old) {
  return product(indexes).map((at) => ({ at, value: orElse(() => value(state, old, ...at), undefined) }));
}

/** @param {Company} company @param {Shown} shown @param {Value | undefined} value */
function words(company, { type, per, holdsPlayers }, value) {
  if (value === undefined) return "–";
  return per > 1 ? decimal(/** @type {Whole} */ (value), per) : bare(company, value, type, holdsPlayers);
}

/** @param {Edition} edition @param {Shown} shown */
function isForEachPlayer(edition, { indexes }) {
  return indexes.length === 1 && isPlayer(edition, indexes[0]);
}

/** Whether it says who is where. @param {Edition} edition @param {Shown} shown */
export function isSeating(edition, shown) {
  return shown.holdsPlayers && shown.indexes.length > 0 && !isForEachPlayer(edition, shown);
}

/**
 * A table that scrolls by itself if it must.
 * @param {string} caption @param {Child[]} head @param {Child[][]} rows
 */
function table(caption, head, rows) {
  const top = h(
    "tr",
    {},
    head.map((cell) => (cell ? h("th", { scope: "col" }, cell) : h("td"))),
  );
  const body = rows.map(([first, ...rest]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, first),
      rest.map((cell) => h("td", {}, cell)),
    ),
  );
  const whole = h("table", {}, h("caption", {}, caption), h("thead", {}, top), h("tbody", {}, body));
  return h("div", { class: "scores", tabindex: 0, role: "group", "aria-label": caption }, whole);
}

/** @param {Company} company @param {Shown} shown @param {State} state @param {State} old */
function grid(company, shown, state, old) {
  const [found, inner] = [valuesOf(shown, state, old), shown.indexes.length > 1 ? -1 : 1];
  const rows = [...grouped(found, ({ at }) => subjects(company, at.slice(0, inner), shown.indexes))];
  const head = rows[0][1].map(({ at }) =>
    inner < 0 ? capital(subjects(company, at.slice(-1), shown.indexes.slice(-1))) : shown.label,
  );
  const absent = isSeating(company.edition, shown)
    ? seatsOf(company.edition).filter((p) => !found.some(({ value }) => value === p))
    : [];
  return [
    table(
      shown.label,
      ["", ...head],
      rows.map(([label, cells]) => [
        capital(label),
        ...cells.map(({ value }) => words(company, shown, value)),
      ]),
    ),
    absent.length > 0 &&
      h("p", {}, say("Without a place: {who}.", { who: listed(absent.map((p) => nameOf(company, p))) })),
  ];
}

/** @param {Company} company @param {Shown[]} columns @param {State} state @param {State} old */
function standings(company, columns, state, old) {
  const found = columns.map((shown) => valuesOf(shown, state, old));
  const ranks = found[columns.findIndex(({ isRank }) => isRank)];
  const seats = seatsOf(company.edition).map((player, seat) => ({
    player,
    seat,
    rank: Number(ranks?.[seat].value ?? 0),
  }));
  const rows = seats
    .sort((a, b) => a.rank - b.rank)
    .map(({ player, seat }) => [
      nameOf(company, player),
      ...columns.map((shown, n) => words(company, shown, found[n][seat].value)),
    ]);
  return table(say("Standings"), ["", ...columns.map(({ label }) => label)], rows);
}

/**
 * First a line for each single value and each group of players, then the seating, then the standings.
 * @param {Company} company @param {Shown[]} all @param {State} state @param {State} old
 */
export function scores(company, all, state, old = state) {
  const { edition } = company;
  const isList = (/** @type {Shown} */ shown) => shown.indexes.length === 1 && shown.type.kind === "bool";
  const isPayment = (/** @type {Shown} */ shown) =>
    shown.per > 1 && shown.isResult && isForEachPlayer(edition, shown);
  const columns = all.filter(
    (shown) => isForEachPlayer(edition, shown) && !isList(shown) && !isPayment(shown),
  );
  const lines = all.filter((shown) => !shown.indexes.length || isList(shown) || isPayment(shown));
  const terms = lines.flatMap((shown) => {
    const found = valuesOf(shown, state, old);
    const named = found
      .filter(({ value }) => value)
      .map(({ at, value }) => {
        const who = subjects(company, at, shown.indexes);
        return isList(shown) ? who : `${who} ${words(company, shown, value)}`;
      });
    const said = shown.indexes.length
      ? listed(named) || (shown.isResult && say("Nobody"))
      : capital(words(company, shown, found[0].value));
    return said ? [h("div", {}, h("dt", {}, shown.label), h("dd", {}, said))] : [];
  });
  const grids = all.filter((shown) => !columns.includes(shown) && !lines.includes(shown));
  return [
    terms.length > 0 && h("dl", {}, terms),
    grids.map((shown) => grid(company, shown, state, old)),
    columns.length > 0 && standings(company, columns, state, old),
  ];
}

/**
 * Figures for the whole game are for its designer, unless there is nothing else to show.
 * @param {Shown[]} results
 */
export function chief(results) {
  return results.some(({ indexes }) => indexes.length)
    ? results.filter(({ indexes, isResult }) => indexes.length || !isResult)
    : results;
}
