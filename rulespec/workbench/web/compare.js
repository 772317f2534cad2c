// Step 4: length, fairness and results, beside the standard game.

import { button, fold, h, select, steady } from "../../rulebook/play/web/dom.js";
import { bars, figureOf, histograms, verdictOf } from "./charts.js";
import { busy, failure, listed, marked, notReady } from "./parts.js";

const MOST_FIGURES = 60;

export class Compare {
  /** @param {import("./desk.js").Desk} desk */
  constructor(desk) {
    this.desk = desk;
    this.play = "";
  }

  view() {
    const { desk } = this;
    const { comparison } = desk.file.works;
    const waiting = notReady(desk, "compared");
    if (!waiting) comparison.want({ ...desk.file.draft, play: this.play });
    const { players = [], play = "" } = comparison.latest("players") ?? {};
    const found = /** @type {Bench.Comparison | undefined} */ (comparison.latest("runs"));
    const choose = (/** @type {string} */ name) => ((this.play = name), desk.redraw());
    return h(
      "div",
      { class: "single" },
      h("h2", {}, "Beside the standard game"),
      waiting || failure(comparison),
      players.length > 1 &&
        h(
          "label",
          { class: "row" },
          "How the players choose their moves",
          steady(select("play", players, play, choose)),
        ),
      found ? this.report(found) : !waiting && !comparison.isDone && busy("Playing thousands of games…"),
    );
  }

  /** @param {Bench.Comparison} found */
  report({ runs, length, pace, families, results }) {
    const names = runs.map(({ name }) => name);
    const stop = runs.find((run) => run.stop)?.stop;
    if (stop) {
      const toChecks = button("to checks", "See the verdicts", () => this.desk.show("check"));
      return h(
        "p",
        { class: "notice", role: "alert" },
        "Play stopped in one game, so there are no figures. ",
        marked(stop),
        " ",
        toChecks,
      );
    }
    const lengths = length.estimates.map((each, place) => {
      const spread =
        each?.percentiles && `; nine games in ten take ${each.percentiles[5]} to ${each.percentiles[95]}`;
      return h(
        "li",
        {},
        h("b", {}, `${names[place]}: `),
        each
          ? `about ${figureOf(Math.round(each.mean), false)} ${length.label}${spread ?? ""}.`
          : "no game finished.",
      );
    });
    const unfinished = runs
      .filter((run) => run.unfinished)
      .map(({ name, unfinished, games }) => {
        return h(
          "p",
          { class: "notice" },
          `${name}: ${unfinished} of ${games} games did not finish. The figures leave those out.`,
        );
      });
    const rule =
      "A difference is real if luck cannot account for it, with 95% confidence for all of them together.";
    return [
      h(
        "p",
        { class: "note", role: "status" },
        `From ${runs[0].games.toLocaleString("en")} games${runs.length > 1 ? ` of each. ${rule}` : ". This is a game of its own, so it stands alone."}`,
      ),
      unfinished,
      h("h3", {}, "Length ", verdictOf(length, ["Really shorter", "Really longer"])),
      h("ul", { class: "lengths" }, lengths),
      histograms(length, names),
      pace && h("p", { class: "note" }, pace),
      families.length > 0 && h("h3", {}, "Fairness"),
      families.map(({ label, figures, fairness }, place) => {
        const real = figures.filter(({ difference }) => difference?.real).length;
        const title = `${label}: ${fairWords(fairness.at(-1) ?? null)}${real ? `, and ${real} really changed` : ""}`;
        const content = () => [
          h(
            "ul",
            { class: "lengths" },
            fairness.map(
              (each, game) =>
                each && h("li", {}, h("b", {}, `${names[game]}: `), `${fairWords(each, true)}.`),
            ),
          ),
          bars(figures.slice(0, MOST_FIGURES), names),
          figures.length > MOST_FIGURES &&
            h("p", { class: "note" }, `These are the first of ${figures.length}.`),
        ];
        return fold(`family ${label}`, title, content, !place);
      }),
      results.length > 0 && h("h3", {}, "Results"),
      results.map((figure) => bars([figure], names)),
    ];
  }
}

/** @param {Bench.Comparison["families"][0]["fairness"][0]} verdict */
function fairWords(verdict, inFull = false) {
  if (!verdict) return "not judged";
  if (!verdict.real) return "no real difference between them";
  if (!inFull) return "really uneven";
  const side = (/** @type {string[]} */ own, /** @type {string} */ way) =>
    own.length ? [`${way} the average for ${listed(own.map((each) => `“${each}”`))}`] : [];
  return `really ${[...side(verdict.above, "above"), ...side(verdict.below, "below")].join("; ")}`;
}
