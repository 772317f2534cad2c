// The text of a save, and whether it belongs to these rules. docs/play.md has the formats.

import { FORMAT, isObject, otherOption } from "../../../javascript/engine/traces.js";
import { say } from "./language.js";

const MOST_BYTES = 20_000_000;
const TOKEN = /"(?:[^"\\]|\\.)*"|-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?/g;
// No JSON that we write has this key, so it can carry the digits of a number too large for JSON.parse.
const DIGITS = "\u0000digits";

/** A save that cannot be opened. Its message is for the host. */
export class Unreadable extends Error {}

/** @param {unknown} data @returns {string[]} */
export function texts(data) {
  return Array.isArray(data) ? data.map((item) => (typeof item === "string" ? item : "")) : [];
}

/** @param {{edition: Edition, toJson: () => object}} kept */
export function saveText(kept) {
  const data = { ...kept.edition.header, rules: kept.edition.mark, ...kept.toJson() };
  try {
    return JSON.stringify(data);
  } catch {
    const marked = JSON.stringify(data, (_, value) =>
      typeof value === "bigint" ? { [DIGITS]: String(value) } : value,
    );
    return marked.replace(/\{"\\u0000digits":"(-?\d+)"\}/g, "$1");
  }
}

/** @param {string} text @returns {unknown} */
function parsed(text) {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  const marked = text.replace(TOKEN, (token) =>
    /^-?\d{16,}$/.test(token) ? JSON.stringify({ [DIGITS]: token }) : token,
  );
  return JSON.parse(marked, (_, value) =>
    isObject(value) && DIGITS in value ? BigInt(String(value[DIGITS])) : value,
  );
}

/** @param {unknown} path */
function stem(path) {
  return String(path).replace(/^.*[\\/]|\.rules$/g, "");
}

/**
 * A trace from a command has no mark, so it goes by the names of its files.
 * @param {Edition} edition @param {Record<string, unknown>} data
 */
function belongs({ game, header, mark }, data) {
  const { rules, options } = data;
  if (isObject(rules)) {
    return (
      rules.digest === mark.digest &&
      String(rules.library) === String(mark.library) &&
      !otherOption(game, rules.options)
    );
  }
  const files = (/** @type {unknown} */ first, /** @type {unknown} */ more) =>
    String([first, ...texts(more)].map(stem));
  const hasOurOptions = Object.keys(header.options).every((name) => isObject(options) && name in options);
  return (
    files(data.game, data.with) === files(header.game, header.with) &&
    hasOurOptions &&
    !otherOption(game, options)
  );
}

/** @param {string} detail */
function damaged(detail) {
  return new Unreadable(say("It is damaged, or it is no save of this page ({detail}).", { detail }));
}

/**
 * Throws `Unreadable`.
 * @template T
 * @param {Edition[]} editions @param {string} text
 * @param {(edition: Edition, data: Record<string, unknown>) => T} open
 */
export function opened(editions, text, open) {
  let data;
  try {
    if (text.length <= MOST_BYTES) data = parsed(text.replace(/^\ufeff/, ""));
  } catch {
    throw damaged("JSON");
  }
  if (!isObject(data) || typeof data.format !== "number" || typeof data.game !== "string")
    throw damaged('"format", "game"');
  if (data.format > FORMAT || Number(data.evening) > 1)
    throw new Unreadable(say("It was saved by a later version of this page."));
  const edition = editions.find((each) => belongs(each, data));
  if (!edition) {
    const files = [data.game, ...texts(data.with)].map(stem).join(", ").slice(0, 300);
    throw new Unreadable(
      say("It was made under other rules or settings ({files}). Open it in the book that it came from.", {
        files,
      }),
    );
  }
  try {
    return open(edition, data);
  } catch (thrown) {
    throw damaged(thrown instanceof Error ? thrown.message : String(thrown));
  }
}

/** @param {string} name @param {string} text */
export function download(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
