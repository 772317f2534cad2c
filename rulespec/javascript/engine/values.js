// Values of a type: all of them, as words, and as JSON has them.

import { add, whole } from "./numbers.js";

/** @param {Type} type @returns {number} */
export function size(type) {
  if (type.kind === "list") return size(type.item) ** type.length;
  if (type.low === undefined || type.high === undefined) return Infinity;
  return type.only?.length ?? Math.max(0, Number(BigInt(type.high) - BigInt(type.low)) + 1);
}

/** The values of a finite type, in order. @param {Type} type @returns {Value[]} */
export function values(type) {
  if (type.kind === "list") return product(Array(type.length).fill(type.item));
  return type.only ?? Array.from({ length: size(type) }, (_, place) => add(type.low ?? 0, place));
}

/** Every list with a value of each type, the last running fastest. @param {Type[]} types */
export function product(types) {
  /** @type {Value[][]} */
  let lists = [[]];
  for (const each of types.map(values))
    lists = lists.flatMap((list) => each.map((value) => [...list, value]));
  return lists;
}

/** @param {Value} a @param {Value} b @returns {boolean} */
export function equal(a, b) {
  if (!Array.isArray(a) || !Array.isArray(b)) return a === b;
  return a.length === b.length && a.every((item, place) => equal(item, b[place]));
}

/** @param {Scalar} type @param {Whole} value */
export function contains(type, value) {
  return type.only?.includes(value) ?? ((type.low ?? value) <= value && value <= (type.high ?? value));
}

/** What a set holds. @param {Value} set @param {Scalar} member */
export function members(set, member) {
  return values(member).filter((_, bit) => Math.floor(Number(set) / 2 ** bit) % 2);
}

/** @param {Value[]} items @param {Scalar} member */
export function asSet(items, member) {
  return values(member).reduce(
    (/** @type {number} */ set, each, bit) => set + +items.includes(each) * 2 ** bit,
    0,
  );
}

/**
 * The items of a list or a set, with their type.
 * @param {Value} value @param {Type} type @returns {[Value[], Type] | null}
 */
function itemsOf(value, type) {
  if (type.kind === "list") return [/** @type {Value[]} */ (value), type.item];
  return type.member ? [members(value, type.member), type.member] : null;
}

/** A value as an author writes it. @param {Value} value @param {Type} type @returns {string} */
export function show(value, type) {
  const items = itemsOf(value, type);
  return items ? `[${items[0].map((item) => show(item, items[1])).join(", ")}]` : String(toJson(value, type));
}

/** A value as it reads in a sentence. @param {Value} value @param {Type} type @returns {string} */
export function spoken(value, type) {
  const items = itemsOf(value, type);
  const scalar = /** @type {Scalar} */ (type);
  if (items) return items[0].map((item) => spoken(item, items[1])).join(", ") || (scalar.none ?? "");
  return scalar.words?.[Number(value)] ?? show(value, type);
}

/** Such as `at[1, 2]`. @param {string} name @param {Value[]} args @param {Type[]} types */
export function indexedName(name, args, types) {
  return args.length ? `${name}[${args.map((arg, place) => show(arg, types[place])).join(", ")}]` : name;
}

/** @param {string} text */
export function capital(text) {
  return text.replace(/^([“(«¿¡]*)(.)/su, (_, marks, first) => marks + first.toUpperCase());
}

/**
 * A number too large for JSON's own stays a BigInt.
 * @param {Value} value @param {Type} type @returns {unknown}
 */
export function toJson(value, type) {
  const items = itemsOf(value, type);
  if (items) return items[0].map((item) => toJson(item, items[1]));
  if (type.kind === "bool") return Boolean(value);
  // Adding nothing turns a negative zero into zero.
  return type.kind === "enum" ? type.names?.[Number(value)] : add(/** @type {Whole} */ (value), 0);
}

/**
 * The value that `toJson` wrote, if `data` is one of this type.
 * @param {unknown} data @param {Type} type @returns {Value | undefined}
 */
export function fromJson(data, type) {
  /** @type {Whole | undefined} */
  let value;
  if (type.kind === "list" || type.member) {
    if (!Array.isArray(data)) return undefined;
    const itemType = type.kind === "list" ? type.item : /** @type {Scalar} */ (type.member);
    const items = data.map((item) => fromJson(item, itemType)).filter((item) => item !== undefined);
    if (items.length < data.length) return undefined;
    if (type.kind === "list") return items.length === type.length ? items : undefined;
    value = asSet(items, /** @type {Scalar} */ (itemType));
  } else if (type.kind === "enum") {
    value = type.names?.indexOf(/** @type {string} */ (data));
  } else if (type.kind === "bool") {
    value = typeof data === "boolean" ? +data : undefined;
  } else if (typeof data === "bigint" || Number.isSafeInteger(data)) {
    value = whole(BigInt(/** @type {Whole} */ (data)));
  }
  return value !== undefined && contains(type, value) ? value : undefined;
}
