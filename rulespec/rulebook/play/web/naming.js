// Players, values and actions in the book's words, with the names that the host has given.

import { capital, spoken, values } from "../../../javascript/engine/values.js";
import { say } from "./language.js";

/** @param {Edition} edition */
export function seatsOf({ players }) {
  return /** @type {Whole[]} */ (players ? values(players) : []);
}

/** @param {Edition} edition @param {Type} type */
export function isPlayer({ players }, type) {
  return type === players;
}

/**
 * A number with the name of its type, as in "table 3". An enum's value names itself.
 * @param {Value} value @param {Type} type
 */
export function numbered(value, type, kind = type.title) {
  if (type.kind === "bool") return value ? say("yes") : say("no");
  return type.kind === "number" && kind
    ? say("{kind} {number}", { kind, number: String(value) })
    : spoken(value, type);
}

/** @param {Edition} edition @param {Value} player */
export function seatLabel({ players }, player) {
  return capital(numbered(player, players ?? { kind: "number" }, players?.title ?? say("player")));
}

/** @param {Company} company @param {Value} player */
export function nameOf({ edition, names }, player) {
  const seat = seatsOf(edition).indexOf(/** @type {Whole} */ (player));
  if (seat < 0 && player === 0) return say("Nobody");
  return names[seat]?.trim() || seatLabel(edition, player);
}

/** An index or an argument. @param {Company} company @param {Value} value @param {Type} type */
export function subject(company, value, type) {
  return isPlayer(company.edition, type) ? nameOf(company, value) : numbered(value, type);
}

/** @param {Company} company @param {Value[]} indexes @param {Type[]} types */
export function subjects(company, indexes, types) {
  return indexes.map((index, place) => subject(company, index, types[place])).join(", ");
}

/**
 * A value that stands under a heading of its own.
 * @param {Company} company @param {Value} value @param {Type} type
 */
export function bare(company, value, type, holdsPlayers = isPlayer(company.edition, type)) {
  return holdsPlayers ? nameOf(company, value) : numbered(value, type, "");
}

/** An author's words, with each "player 3" by name. @param {Company} company @param {string} text */
export function withNames(company, text) {
  const { edition, names } = company;
  if (edition.players?.kind !== "number" || !names.some((name) => name.trim())) return text;
  const forms = [
    ...say("player {number} = {name}")
      .split(";")
      .map((pair) => pair.split("=").map((side) => side.trim())),
    [say("{kind} {number}", { kind: edition.players.title ?? say("player") }), "{name}"],
  ];
  const patterns = forms.map(([form]) =>
    form
      .replace(/[.*+?^$()|[\]\\]/g, "\\$&")
      .replace(/\{number\}|[{}]/g, (x) => (x.length > 1 ? "(\\d+)" : `\\${x}`)),
  );
  return text.replace(
    new RegExp(`(?<![\\p{L}\\d])(?:${patterns.join("|")})(?!\\d)`, "giu"),
    (whole, ...found) => {
      const form = found.slice(0, forms.length).findIndex((number) => number !== undefined);
      const name = names[seatsOf(edition).indexOf(Number(found[form]))]?.trim();
      const words = forms[form]?.[1] ?? "{name}";
      return name ? (whole === capital(whole) ? capital(words) : words).replace("{name}", () => name) : whole;
    },
  );
}

/** @param {Edition} edition @param {Action} action */
export function about({ game, actions }, action) {
  return actions[[game.setup, ...game.rules, ...game.moves].indexOf(action)];
}

/** Such as "Place (row 1, column 2)". @param {Company} company @param {Instance} instance */
export function callOf(company, { action, args }) {
  const { label, fields } = about(company.edition, action);
  const said = args.map((arg, place) => {
    const { type } = action.parameters[place];
    const words = bare(company, arg, type);
    return args.length > 1 && !isPlayer(company.edition, type)
      ? `${fields[place].toLowerCase()} ${words}`
      : words;
  });
  return said.length ? `${label} (${said.join(", ")})` : label;
}

/** Such as "Points: Ann". @param {Company} company @param {Cell} cell */
export function cellLabel(company, { variable, indexes }, label = stateOf(company.edition, variable).label) {
  return indexes.length ? `${label}: ${subjects(company, indexes, variable.indexes)}` : label;
}

/** @param {Edition} edition @param {Variable} variable */
export function stateOf({ game, states }, variable) {
  return states[game.variables.indexOf(variable)];
}

/** Such as "Ann (red)". @param {Edition} edition @param {Whole} player @param {string} name */
export function withColour(edition, player, name) {
  const colour = edition.colours[seatsOf(edition).indexOf(player)];
  return colour ? `${name} (${colour})` : name;
}
