// The page's own sentences, in the language of the book. assets.py finds each `say` for the catalogue.

const spoken = { code: "en", words: /** @type {Map<string, string>} */ (new Map()) };

/** @param {Book} book */
export function speakAs(book) {
  Object.assign(spoken, { code: book.language, words: new Map(book.words) });
}

/**
 * A brace that has no value stays.
 * @param {string} message @param {Record<string, string | number>} values
 */
export function say(message, values = {}) {
  const words = spoken.words.get(message) ?? message;
  return words.replace(/\{\s*(\w+)\s*\}/g, (brace, name) => String(values[name] ?? brace));
}

/** @param {string[]} parts */
export function listed(parts) {
  if (parts.length < 2) return parts.join("");
  return say("{some} and {last}", {
    some: parts.slice(0, -1).join(say(", ")),
    last: parts[parts.length - 1],
  });
}

/** Hundredths as "12.50", say. @param {Whole} value @param {number} per */
export function decimal(value, per) {
  const digits = String(per).length - 1;
  const format = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  try {
    return (Number(value) / per).toLocaleString(spoken.code, format);
  } catch {
    return (Number(value) / per).toFixed(digits);
  }
}
