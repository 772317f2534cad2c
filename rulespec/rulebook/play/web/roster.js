// Who is playing: a name for each seat and, where moves are chosen, a person or a strategy.

import { h, select } from "./dom.js";
import { say } from "./language.js";
import { seatLabel, seatsOf, withColour } from "./naming.js";
import { RANDOM } from "./play.js";

const LONGEST_NAME = 60;

/**
 * `typed` is called at each key, and must not draw the page again.
 * @param {Company & {seats?: string[]}} company @param {() => void} typed @param {() => void} [seated]
 */
export function roster({ edition, names, seats }, typed, seated) {
  /** @type {[string, string][]} */
  const kinds = [
    ["", say("A person")],
    [RANDOM, say("Computer: at random")],
  ];
  for (const { name, label } of edition.strategies)
    kinds.push([name, say("Computer: {strategy}", { strategy: label })]);
  return seatsOf(edition).map((player, seat) => {
    const label = withColour(edition, player, seatLabel(edition, player));
    const name = h("input", {
      type: "text",
      dir: "auto",
      maxlength: LONGEST_NAME,
      autocomplete: "off",
      "data-key": `name ${seat}`,
      value: names[seat] ?? "",
      placeholder: say("Name"),
    });
    name.addEventListener("input", () => {
      while (names.length < seat) names.push("");
      names[seat] = name.value;
      typed();
    });
    const kind =
      seats &&
      seated &&
      (edition.game.moves.length > 0 || edition.mover) &&
      select(`seat ${seat}`, kinds, seats[seat] ?? "", (chosen) => {
        while (seats.length < seat) seats.push("");
        seats[seat] = chosen;
        seated();
      });
    if (kind) kind.setAttribute("aria-label", say("Who plays {seat}", { seat: label }));
    return h("div", { class: "seat" }, h("label", {}, h("span", {}, label), name), kind);
  });
}
