// The legal moves as a list, and a form that asks whether any move at all is allowed.

import { grouped } from "../../../javascript/engine/drawing.js";
import { values } from "../../../javascript/engine/values.js";
import { button, form, h, nodes, select, submitButton } from "./dom.js";
import { attempt, Question } from "./draws.js";
import { field, labelled, misread } from "./fields.js";
import { say } from "./language.js";
import { about, callOf, withNames } from "./naming.js";

const MOST_BUTTONS = 12;
const MOST_LISTED = 1000;

/**
 * A move in the words that it would tell, if those say which move it is.
 * @param {Company} company @param {State} state @param {Instance[]} instances
 */
function labels(company, state, instances) {
  const told = instances.map((instance) => {
    const step = about(company.edition, instance.action).tellsItsArguments && attempt(state, instance);
    return step && !(step instanceof Question) ? withNames(company, step.tells.join(" ")) : "";
  });
  const alike = grouped(told, (words) => words);
  return told.map((words, place) => {
    const call = callOf(company, instances[place]);
    return !words ? call : alike.get(words)?.length === 1 ? words : `${call}: ${words}`;
  });
}

/**
 * @param {Company} company @param {State} state @param {Instance[]} instances
 * @param {(instance: Instance) => void} make
 */
export function moveList(company, state, instances, make) {
  return [...grouped(instances, ({ action }) => action)].map(([action, own]) => {
    const picksSeveral =
      action.parameters.some(({ type }) => type.kind === "set") && own.length > MOST_BUTTONS;
    if (own.length > MOST_LISTED || picksSeveral)
      return moveForm(
        company,
        [action],
        picksSeveral ? undefined : own[0],
        about(company.edition, action).label,
        make,
      );
    const words = labels(company, state, own);
    if (instances.length <= MOST_BUTTONS || own.length === 1) {
      const buttons = own.map((each, place) =>
        button(`move ${action.name} ${each.args}`, words[place], () => make(each), {
          isChief: !each.args.length,
        }),
      );
      return h("div", { class: action.parameters.length ? "moves" : "moves plain" }, buttons);
    }
    const list = select(
      `moves ${action.name}`,
      words.map((label, place) => [String(place), label]),
      "0",
    );
    list.setAttribute("aria-label", about(company.edition, action).label);
    return form(
      () => make(own[list.selectedIndex]),
      h("div", { class: "listed" }, list, submitButton(`go ${action.name}`, say("Move"))),
    );
  });
}

/**
 * @param {Company} company @param {Action[]} actions @param {Instance | undefined} filled
 * @param {string} verb @param {(instance: Instance) => void} asked
 */
export function moveForm(company, actions, filled, verb, asked) {
  const [parts, problem] = [h("div"), h("p", { role: "alert", class: "wrong" })];
  let action = filled && actions.includes(filled.action) ? filled.action : actions[0];
  /** @type {import("./fields.js").Field[]} */
  let fields = [];
  function fill() {
    const names = about(company.edition, action).fields;
    fields = action.parameters.map(({ type }, place) => {
      const first =
        type.kind === "list"
          ? values(type.item)
              .slice(0, 1)
              .flatMap((item) => Array(type.length).fill(item))
          : type.low;
      return field(company, {
        key: `argument ${place}`,
        label: names[place],
        type,
        value: action === filled?.action ? filled.args[place] : first,
      });
    });
    parts.replaceChildren(...nodes(fields.map((each, place) => labelled(names[place], each))));
  }
  function submit() {
    const args = fields.map(({ read }) => read());
    const wrong = args.indexOf(undefined);
    if (wrong < 0) asked({ action, args: /** @type {Value[]} */ (args) });
    else
      problem.textContent =
        misread(about(company.edition, action).fields[wrong], action.parameters[wrong].type).lead ?? "";
  }
  const which = select(
    "which action",
    actions.map((each, place) => [String(place), about(company.edition, each).label]),
    String(actions.indexOf(action)),
    (place) => {
      action = actions[Number(place)];
      fill();
    },
  );
  fill();
  return form(
    submit,
    actions.length > 1 && h("label", { class: "field" }, h("span", {}, say("What is done")), which),
    parts,
    problem,
    h("p", {}, submitButton("ask", verb)),
  );
}
