// Plays a little of a game that nobody sees, so that the browser has compiled the code before the first tap.

import { firstChance, lengthOf } from "../../../javascript/engine/chance.js";
import { goesOn, take } from "../../../javascript/engine/machine.js";
import { h } from "./dom.js";
import { Hand } from "./hand.js";
import { moveList } from "./moves.js";
import { Play } from "./play.js";
import { stepLine } from "./telling.js";

const MOST_STEPS = 12;
const MOST_MILLISECONDS = 150;

/** @param {Edition} edition */
export function rehearse(edition) {
  const [began, play] = [performance.now(), Play.begin(edition, true)];
  const lines = [];
  while (
    goesOn(play.situation) &&
    play.steps.length < MOST_STEPS &&
    performance.now() - began < MOST_MILLISECONDS
  ) {
    const { state, situation } = play;
    for (const picture of edition.game.pictures)
      new Hand(edition, picture, state, situation.enabled).marks(play.last.before);
    moveList(play, state, situation.enabled.slice(0, 1), () => {});
    play.record(take(state, situation.enabled[0], inTurn(play.steps.length)));
    lines.push(stepLine(play, play.last));
  }
  // Laying the lines out loads their fonts.
  const unseen = h("div", { class: "play" }, h("ol", { class: "story latest" }, lines));
  document.body.appendChild(unseen).getBoundingClientRect();
  unseen.remove();
}

/** Dice that show their faces in turn. @param {number} from @returns {Chance} */
function inTurn(from) {
  return (draw, fitting) => {
    if (draw.kind !== "roll") return firstChance(draw, fitting);
    return Array.from({ length: lengthOf(draw) }, (_, die) => draw.values[(from + die) % draw.values.length]);
  };
}
