// The whole position in words and numbers, to read or to change.

import { grouped } from "../../../javascript/engine/drawing.js";
import { cellsOf } from "../../../javascript/engine/machine.js";
import { capital } from "../../../javascript/engine/values.js";
import { fold, h } from "./dom.js";
import { field, labelled, misread } from "./fields.js";
import { say } from "./language.js";
import { bare, cellLabel, stateOf, subjects } from "./naming.js";

const MOST_CELLS = 1000;
const FEW_CELLS = 12;

/**
 * With `change`, each value has a control.
 * @param {Company} company @param {State} state @param {(state: State) => void} [change]
 */
export function position(company, state, change) {
  const { edition } = company;
  const cells = cellsOf(edition.game).map((cell, place) => ({ cell, place }));
  const problem = h("p", { role: "alert", class: "wrong" });

  /** @param {{cell: Cell, place: number}} entry */
  function line({ cell, place }) {
    const { variable, indexes } = cell;
    const [{ type }, { label, holdsPlayers }] = [variable, stateOf(edition, variable)];
    const name = capital(subjects(company, indexes, variable.indexes)) || label;
    if (!change)
      return h(
        "p",
        { class: "field" },
        h("span", {}, name),
        h("b", {}, bare(company, state[place], type, holdsPlayers)),
      );
    const control = field(company, {
      key: `cell ${cell.name}`,
      label: cellLabel(company, cell),
      type,
      value: state[place],
      holdsPlayers,
    });
    control.element.addEventListener("change", () => {
      const value = /** @type {Whole | undefined} */ (control.read());
      // The focus moves on first, so that it is kept where it lands.
      if (value !== undefined)
        return void setTimeout(
          change,
          0,
          state.map((old, at) => (at === place ? value : old)),
        );
      problem.textContent = misread(cellLabel(company, cell), type).lead ?? "";
      control.element.closest(".field")?.after(problem);
    });
    return labelled(name, control);
  }

  return [...grouped(cells, ({ cell }) => cell.variable)].map(([variable, own]) => {
    const { label, isPrivate } = stateOf(edition, variable);
    if (isPrivate) return null;
    if (!variable.indexes.length) return own.map(line);
    const more =
      own.length > MOST_CELLS &&
      h("p", { class: "note" }, say("There is more: {count} in all.", { count: own.length }));
    return fold(
      `state ${variable.name}`,
      label,
      () => [own.slice(0, MOST_CELLS).map(line), more],
      !edition.game.pictures.length && own.length <= FEW_CELLS,
    );
  });
}
