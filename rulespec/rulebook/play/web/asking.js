// Asks a person what was really rolled, picked or dealt.

import { firstChance, lengthOf, randomChance } from "../../../javascript/engine/chance.js";
import { cellsOf } from "../../../javascript/engine/machine.js";
import { capital, spoken } from "../../../javascript/engine/values.js";
import { button, form, h, submitButton } from "./dom.js";
import { attempt, diceNeeded, Question } from "./draws.js";
import { choice, labelled } from "./fields.js";
import { say } from "./language.js";
import { about, bare, callOf, stateOf, subjects } from "./naming.js";
import { die } from "./telling.js";

const MOST_BUTTONS = 12;
const MOST_LISTED = 5000;

/** One step under way. Each answer leads to the next question, and the last one to `done`. */
export class Interview {
  /**
   * @param {State} state @param {Instance} instance @param {(step: Step) => void} done
   * @param {() => void} redraw
   */
  constructor(state, instance, done, redraw) {
    this.state = state;
    this.instance = instance;
    this.done = done;
    this.redraw = redraw;
    /** @type {Value[]} */
    this.answers = [];
    /** Dice that turned out to count, once others were known. @type {Map<number, Value | undefined>} */
    this.known = new Map();
  }

  /** @param {Value} value */
  answer(value) {
    this.answers.push(value);
    this.known.clear();
    const outcome = attempt(this.state, this.instance, this.answers);
    if (outcome instanceof Question) this.redraw();
    else this.done(outcome);
  }

  /** @param {Company} company @param {Child} [more] */
  view(company, more) {
    const { draw, fitting, weights } = /** @type {Question} */ (
      attempt(this.state, this.instance, this.answers)
    );
    const { controls, read } =
      draw.kind === "roll"
        ? this.roll(draw)
        : draw.kind === "pick"
          ? pick(company, draw, fitting)
          : deal(company, draw);
    const problem = h("p", { role: "alert", class: "wrong" });
    const submit = () => {
      const value = read();
      if (value === undefined) problem.textContent = say("Say how every die fell.");
      else if (value !== null) this.answer(value);
    };
    const byChance = button(
      "by chance",
      draw.kind === "roll" ? say("Roll for me") : say("Leave it to chance"),
      () => this.answer(randomChance(draw, fitting, weights)),
    );
    return h(
      "div",
      { class: "asking" },
      form(
        submit,
        h("p", { class: "admonition-title" }, callOf(company, this.instance)),
        draw.kind !== "roll" &&
          about(company.edition, this.instance.action).words.map((words) => h("p", { class: "note" }, words)),
        controls,
        problem,
        h(
          "p",
          { class: "row" },
          submitButton("answer", say("Enter")),
          draw.kind !== "shuffle" && byChance,
          more,
        ),
      ),
    );
  }

  /** `read` gives null if it has had to ask for more dice. @param {Draw} draw */
  roll(draw) {
    const faces = [...new Set(draw.values)];
    const roll = [.../** @type {Value[]} */ (firstChance(draw))];
    const needed = this.known.size ? [] : diceNeeded(this.state, this.instance, this.answers, roll);
    const asked = needed.length ? needed : Array.from({ length: lengthOf(draw) }, (_, place) => place);
    const dice = asked.map((place) => dieField(draw, faces, place, this.known.get(place)));
    const read = () => {
      const told = dice.map((each) => each.read());
      if (told.includes(undefined)) return undefined;
      asked.forEach((place, n) => (roll[place] = /** @type {Value} */ (told[n])));
      if (diceNeeded(this.state, this.instance, this.answers, roll).every((place) => asked.includes(place)))
        return roll;
      this.known = new Map(asked.map((place) => [place, roll[place]]));
      this.redraw();
      return null;
    };
    return { controls: dice.map(({ element }) => element), read };
  }
}

/**
 * @param {Draw} draw @param {Value[]} faces @param {number} place @param {Value} [value]
 * @returns {import("./fields.js").Field}
 */
function dieField(draw, faces, place, value) {
  const [key, label] = [`die ${place}`, say("Die {number}", { number: place + 1 })];
  if (faces.length > MOST_BUTTONS) {
    const listed = choice({ key, label, value }, faces, (face) =>
      spoken(face, /** @type {ListType} */ (draw.type).item),
    );
    return { ...listed, element: labelled(label, listed) };
  }
  const radios = faces.map((face) =>
    h("input", { type: "radio", name: key, value: String(face), checked: face === value }),
  );
  const labels = radios.map((radio, n) => h("label", {}, radio, die(draw, faces[n])));
  return {
    element: h("div", { class: "faces", role: "radiogroup", "aria-label": label }, labels),
    read: () => faces[radios.findIndex((radio) => radio.checked)],
  };
}

/** @param {Company} company @param {Draw} draw @param {Value[]} fitting */
function pick(company, draw, fitting) {
  const label = company.edition.picks.find(([name]) => name === draw.name)?.[1] ?? draw.name;
  const { element, read } = choice({ key: "pick", label }, fitting.slice(0, MOST_LISTED), (value) =>
    bare(company, value, draw.type),
  );
  return { controls: labelled(label, { element, read }), read };
}

/**
 * It starts from a fair deal. To choose a card for one place swaps it with the one that was there.
 * @param {Company} company @param {Draw} draw
 */
function deal(company, draw) {
  const { edition } = company;
  const [order, { item }] = [
    /** @type {Value[]} */ (randomChance(draw)),
    /** @type {ListType} */ (draw.type),
  ];
  const cells = cellsOf(edition.game).filter(({ variable }) => variable.name === draw.name);
  const holdsPlayers = cells.length > 0 && stateOf(edition, cells[0].variable).holdsPlayers;
  const fields = (order.length ** 2 > MOST_LISTED ? [] : order).map((value, place) => {
    const label = capital(
      cells[place]
        ? subjects(company, cells[place].indexes, cells[place].variable.indexes)
        : String(place + 1),
    );
    const listed = choice({ key: `deal ${place}`, label, value }, draw.values, (card) =>
      bare(company, card, item, holdsPlayers),
    );
    listed.element.addEventListener("change", () => {
      const card = /** @type {Value} */ (listed.read());
      const other = order.indexOf(card);
      [order[other], order[place]] = [order[place], card];
      /** @type {HTMLSelectElement} */ (fields[other].element).value = String(order[other]);
    });
    return { ...listed, label };
  });
  const hint = say("These are drawn at random. Change any that are different at your table.");
  return {
    controls: [
      fields.length > 0 && h("p", { class: "note" }, hint),
      fields.map((each) => labelled(each.label, each)),
    ],
    read: () => order,
  };
}
