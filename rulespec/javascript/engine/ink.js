// The pieces of SVG that pictures are made of, as rulespec/pictures/ink.py has them. Words enter only through
// `escaped`.

const LEADING = 1.15;
const WIDE =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\u3000-\u303f\uff01-\uff60\p{Emoji_Presentation}]/u;
const LEFTWARD = /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}]/u;
// Chinese and Japanese have no spaces. A line may end before an ideograph, but not before a closing mark.
const BETWEEN_IDEOGRAPHS = /([\u3001\u3002\u3041-\u9fff\uff01\uff0c])(?=[\u4e00-\u9fff])/g;

/** @param {string} words */
export function escaped(words) {
  return words.replace(/\p{Cc}/gu, " ").replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

/** @param {number | string} value */
function written(value) {
  return typeof value === "string" ? value : String(Math.round(value * 100) / 100 + 0);
}

/**
 * No attribute holds an author's words.
 * @param {string} name @param {Record<string, number | string>} attributes
 */
export function tag(name, attributes, content = "") {
  let text = `<${name}`;
  for (const key in attributes) text += ` ${key}="${written(attributes[key])}"`;
  return content ? `${text}>${content}</${name}>` : `${text}/>`;
}

/** @param {number[][]} found */
export function points(found) {
  return found.map(([x, y]) => `${written(x)},${written(y)}`).join(" ");
}

/**
 * A figure round a centre, its first point at the top unless turned.
 * @param {number} x @param {number} y @param {number[]} radii
 */
export function polygon(x, y, radii, turn = 0) {
  const angle = (/** @type {number} */ step) => (2 * Math.PI * (step + turn)) / radii.length;
  return points(radii.map((r, step) => [x + r * Math.sin(angle(step)), y - r * Math.cos(angle(step))]));
}

/** @param {string} letter */
function em(letter) {
  if (letter > "~")
    return /[\p{Mn}\p{Me}\p{Cf}]/u.test(letter)
      ? 0
      : WIDE.test(letter)
        ? 1.15
        : /\p{Lu}/u.test(letter)
          ? 0.72
          : 0.62;
  if (" .,:;'!|ijlft()".includes(letter)) return 0.32;
  return "mwMW".includes(letter) ? 0.85 : letter >= "A" && letter <= "Z" ? 0.72 : 0.52;
}

/** A generous guess at the width of some words. @param {string} words */
function ems(words) {
  return [...words].reduce((sum, letter) => sum + em(letter), 0);
}

/** @param {string} words @param {number} room */
function wrapped(words, room) {
  const lines = [""];
  for (const word of words.split(/\s+/).filter(Boolean)) {
    for (const [number, piece] of word.replace(BETWEEN_IDEOGRAPHS, "$1 ").split(" ").entries()) {
      const last = lines[lines.length - 1];
      const longer = `${last}${number ? "" : " "}${piece}`.trim();
      if (last && ems(longer) > room) lines.push(piece);
      else lines[lines.length - 1] = longer;
    }
  }
  return lines;
}

/**
 * Words in a box, wrapped and made smaller until they fit.
 * @param {string} words @param {Box} box @param {number} size @param {Shape["align"]} align
 * @param {Record<string, string>} style
 */
export function fittedText(words, { x, y, width, height }, size, align, style) {
  let lines = wrapped(words, width / size);
  while (size > 1 && (lines.length * size * LEADING > height || Math.max(...lines.map(ems)) * size > width)) {
    size *= 0.93;
    lines = wrapped(words, width / size);
  }
  const across = { left: 0, centre: 0.5, right: 1 }[align];
  const direction = LEFTWARD.test(words) ? "rtl" : "ltr";
  const anchor = ["start", "middle", "end"][2 * (direction === "rtl" ? 1 - across : across)];
  const first = y + height / 2 + size * (0.32 - (LEADING * (lines.length - 1)) / 2);
  const set = (/** @type {string} */ line, /** @type {number} */ row) => {
    const place = { x: x + width * across, y: first + row * size * LEADING };
    return (
      line &&
      tag("text", { ...place, "font-size": size, "text-anchor": anchor, ...style, direction }, escaped(line))
    );
  };
  return lines.map(set).join("");
}
