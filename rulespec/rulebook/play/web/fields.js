// A control for a value of any type.

import { whole } from "../../../javascript/engine/numbers.js";
import { asSet, contains, members, size, spoken, values } from "../../../javascript/engine/values.js";
import { h, select } from "./dom.js";
import { say } from "./language.js";
import { bare, isPlayer } from "./naming.js";

/**
 * `read` gives nothing if what is typed is no value of the type. A blank number is `blank`.
 * @typedef {{element: HTMLElement, read: () => Value | undefined}} Field
 * @typedef {{key: string, label: string, type: Type, value?: Value, blank?: Whole, holdsPlayers?: boolean}} Asking
 */

const MOST_LISTED = 300;

/** @param {Company} company @param {Asking} asking @returns {Field} */
export function field(company, asking) {
  const { key, label, type, value, holdsPlayers = isPlayer(company.edition, type) } = asking;
  if (type.kind === "list") {
    const given = /** @type {Value[]} */ (value ?? []);
    const items = Array.from({ length: type.length }, (_, n) =>
      field(company, { key: `${key} ${n}`, label: `${label} ${n + 1}`, type: type.item, value: given[n] }),
    );
    const read = () => [items.map((item) => item.read())].find((found) => !found.includes(undefined));
    return {
      element: h(
        "span",
        { class: "row" },
        items.map(({ element }) => element),
      ),
      read: /** @type {Field["read"]} */ (read),
    };
  }
  if (type.member) return setField(asking, type.member);
  if (type.kind === "bool") {
    const box = h("input", {
      type: "checkbox",
      name: key,
      "data-key": key,
      "aria-label": label,
      checked: value === 1,
    });
    return { element: box, read: () => +box.checked };
  }
  if (type.kind === "enum" || ((holdsPlayers || type.only) && size(type) <= MOST_LISTED)) {
    return choice(asking, values(type), (each) => bare(company, each, type, holdsPlayers));
  }
  return numberField(asking, type);
}

/**
 * @param {Pick<Asking, "key" | "label" | "value">} asking @param {Value[]} among
 * @param {(value: Value) => string} words @returns {Field}
 */
export function choice({ key, label, value }, among, words) {
  const element = select(
    key,
    among.map((each) => [String(each), words(each)]),
    String(value),
  );
  element.setAttribute("aria-label", label);
  return { element, read: () => among[element.selectedIndex] };
}

/** @param {Asking} asking @param {Scalar} member @returns {Field} */
function setField({ key, label, value = 0 }, member) {
  const [all, held] = [values(member), members(value, member)];
  const boxes = all.map((each) =>
    h("input", {
      type: "checkbox",
      name: `${key} ${each}`,
      "data-key": `${key} ${each}`,
      checked: held.includes(each),
    }),
  );
  const labels = boxes.map((box, place) => h("label", { class: "tick" }, box, spoken(all[place], member)));
  return {
    element: h("span", { class: "row", role: "group", "aria-label": label }, labels),
    read: () =>
      asSet(
        all.filter((_, place) => boxes[place].checked),
        member,
      ),
  };
}

/** @param {Asking} asking @param {Scalar} type @returns {Field} */
function numberField({ key, label, value, blank }, type) {
  const [inputmode, placeholder] = [
    (type.low ?? -1) < 0 ? "text" : "numeric",
    blank === undefined ? undefined : String(blank),
  ];
  const input = h("input", {
    type: "text",
    class: "number",
    inputmode,
    autocomplete: "off",
    name: key,
    "data-key": key,
    "aria-label": label,
    placeholder,
    value: value === undefined ? "" : String(value),
  });
  function read() {
    // A phone's keyboard may give the digits of its own script.
    const text = input.value
      .normalize("NFKC")
      .trim()
      .replace("−", "-")
      .replace(/[\u0660-\u0669\u06f0-\u06f9]/g, (digit) => String(digit.charCodeAt(0) & 15));
    const typed = /^-?\d{1,100}$/.test(text) ? whole(BigInt(text)) : text ? undefined : blank;
    const fits = typed !== undefined && contains(type, typed);
    input.setAttribute("aria-invalid", String(!fits));
    return fits ? typed : undefined;
  }
  return { element: input, read };
}

/**
 * What to say of a field that cannot be read.
 * @param {string} what @param {Type} type @returns {Objection}
 */
export function misread(what, type) {
  if (type.kind === "list") return misread(what, type.item);
  const ends = { what, low: String(type.low), high: String(type.high) };
  if (type.low === undefined) return { lead: say("{what} must be a whole number.", ends) };
  return {
    lead:
      type.high === undefined
        ? say("{what} must be a whole number, {low} or more.", ends)
        : say("{what} must be a whole number from {low} to {high}.", ends),
  };
}

/** A field with its label beside it. @param {string} label @param {Field} control */
export function labelled(label, { element }) {
  return h(
    element instanceof HTMLSpanElement ? "div" : "label",
    { class: "field" },
    h("span", {}, label),
    element,
  );
}
