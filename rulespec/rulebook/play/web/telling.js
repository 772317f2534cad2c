// Steps, dice and objections as the page shows them.

import { tag } from "../../../javascript/engine/ink.js";
import { cellsOf } from "../../../javascript/engine/machine.js";
import { capital, spoken } from "../../../javascript/engine/values.js";
import { h, lasting, svgOf } from "./dom.js";
import { rollsOf } from "./draws.js";
import { listed, say } from "./language.js";
import { about, bare, callOf, cellLabel, stateOf, subject, withNames } from "./naming.js";

const PAIRS = [
  [-1, 1],
  [1, 1],
  [1, 0],
];
const MOST_CHANGES = 4;

/**
 * One die, as the book draws it: with pips if every face can have them, and round if it has two.
 * @param {Draw} draw @param {Value} face
 */
export function die({ type, values }, face) {
  const { item } = /** @type {ListType} */ (type);
  const words = spoken(face, item);
  const kind = values.length === 2 ? "die round" : "die";
  if (item.kind !== "number" || !values.every((each) => Number(each) >= 0 && Number(each) <= 6))
    return h("span", { class: kind }, words);
  const count = Number(face);
  const pips = [
    ...(count % 2 ? [[0, 0]] : []),
    ...PAIRS.slice(0, count >> 1).flatMap(([x, y]) => [
      [x, y],
      [-x, -y],
    ]),
  ];
  const r = values.length === 2 && values.every((each) => Number(each) < 2) ? 7 : 2.9;
  const drawn = svgOf(
    tag(
      "svg",
      { viewBox: "-15 -15 30 30" },
      pips.map(([x, y]) => tag("circle", { cx: x * 7.5, cy: y * 7.5, r })).join("") || " ",
    ),
  );
  return h("span", { class: kind, role: "img", "aria-label": words }, drawn);
}

/**
 * A step that tells nothing is named, with what it changed if that is little.
 * @param {Company} company @param {Step} step
 */
export function stepWords(company, step) {
  if (step.tells.length) return step.tells.map((words) => withNames(company, words)).join(" ");
  const changes = cellsOf(company.edition.game).flatMap((cell, place) => {
    const { isPrivate, holdsPlayers } = stateOf(company.edition, cell.variable);
    if (step.before[place] === step.after[place] || isPrivate) return [];
    return [
      `${cellLabel(company, cell)} → ${bare(company, step.after[place], cell.variable.type, holdsPlayers)}.`,
    ];
  });
  return [`${callOf(company, step)}.`, ...(changes.length > MOST_CHANGES ? [] : changes)].join(" ");
}

/** @param {Company} company @param {Step} step */
export function stepLine(company, step) {
  const { label, link } = about(company.edition, step.action);
  const dice = rollsOf(step).map(({ draw, faces }) =>
    h(
      "span",
      { class: "dice" },
      faces.map((face) => die(draw, face)),
    ),
  );
  return h(
    "li",
    {},
    dice,
    stepWords(company, step),
    " ",
    h("a", { href: link, class: "rule" }, say("Rule: {name}", { name: label })),
  );
}

/** With `names`, it says whom or what it concerns. @param {Company} company @param {Objection} objection */
export function objectionLines(
  company,
  { lead, words = [], link, text, subject: concerned = [] },
  names = false,
) {
  const named = concerned
    .filter(([, type]) => names && type.kind !== "list" && type.title)
    .map(([value, type]) => subject(company, value, type));
  return [
    named.length > 0 && h("p", {}, h("strong", {}, say("Look again at {what}.", { what: listed(named) }))),
    lead && h("p", {}, capital(lead)),
    words.length > 0 &&
      h(
        "blockquote",
        {},
        words.map((paragraph) => h("p", {}, paragraph)),
      ),
    text && h("p", { class: "note" }, `${say("As the computer has it:")} `, h("code", {}, text)),
    link && h("p", { class: "note" }, h("a", { href: link }, say("Read it in the book"))),
  ];
}

/**
 * It takes the focus if it has a `title`, since it then answers what the reader just did.
 * @param {Company} company @param {Objection[]} objections
 */
export function objectionBox(company, objections, title = "", names = false) {
  const attention = title ? { role: "alert", tabindex: -1 } : {};
  const lines = objections.map((each) => objectionLines(company, each, names));
  return h(
    "div",
    { class: "objection", ...attention },
    title && h("p", { class: "admonition-title" }, title),
    lines,
  );
}

/** The latest steps, the last first. It stays on the page, so that only a new line is laid out. */
export class Story {
  constructor() {
    this.list = h("ol", { class: "story latest", reversed: true });
    /** @type {Map<Step, HTMLElement>} */
    this.lines = new Map();
    this.names = "";
  }

  /** `number` is that of the last. @param {Company} company @param {Step[]} steps @param {number} number */
  view(company, steps, number) {
    const names = JSON.stringify(company.names);
    const [first] = this.lines.keys();
    // Lines are only ever added at the top.
    const isStale = names !== this.names || steps.indexOf(first) > 0;
    for (const [step, line] of this.lines)
      if ((isStale || !steps.includes(step)) && this.lines.delete(step)) line.remove();
    for (const step of steps.filter((each) => !this.lines.has(each))) {
      const line = stepLine(company, step);
      this.lines.set(step, line);
      this.list.prepend(line);
    }
    [this.names, this.list.start] = [names, number];
    return steps.length > 0 && lasting(this.list);
  }
}
