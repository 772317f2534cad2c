// Bars and histograms of simulated figures, made of plain elements so that they follow the theme and can be
// read aloud.

import { h } from "../../rulebook/play/web/dom.js";

/** @param {number} value @param {boolean} isChance */
export function figureOf(value, isChance) {
  if (isChance) return `${(100 * value).toFixed(1)}%`;
  return value.toLocaleString("en", {
    maximumFractionDigits: Math.abs(value) < 10 ? 2 : Math.abs(value) < 100 ? 1 : 0,
  });
}

/** Whether the two differ, as the comparison has judged it. @param {Bench.Figure} figure */
export function verdictOf({ difference, estimates }, [lower, higher] = ["Really lower", "Really higher"]) {
  if (estimates.length < 2) return null;
  if (!difference)
    return h(
      "span",
      { class: "badge waiting" },
      estimates[0] && estimates[1] ? "Not compared" : estimates[1] ? "Only in yours" : "Not in yours",
    );
  if (difference.real) return h("span", { class: "badge real" }, difference.mean > 0 ? higher : lower);
  return h(
    "span",
    { class: "badge waiting" },
    difference.mean === 0 && difference.stderr === 0 ? "The same" : "Could be luck",
  );
}

/** The class of a game's bars: the last is the host's. @param {number} place @param {unknown[]} all */
function seriesOf(place, all) {
  return place === all.length - 1 ? "yours" : "standard";
}

/** @param {number} share */
function percent(share) {
  return `${(100 * share).toFixed(2)}%`;
}

/**
 * A bar for each game, on one scale from zero, with a line for where the true figure may lie.
 * @param {Bench.Figure[]} figures @param {string[]} names
 */
export function bars(figures, names) {
  const ends = figures.flatMap(({ estimates }) =>
    estimates.flatMap((each) => (each ? [each.low ?? each.mean, each.high ?? each.mean] : [])),
  );
  const [least, most] = [Math.min(0, ...ends), Math.max(0, ...ends)];
  /** @param {number} a @param {number} b */
  const between = (a, b) =>
    `left: ${percent((Math.min(a, b) - least) / (most - least || 1))}; width: ${percent(Math.abs(b - a) / (most - least || 1))}`;
  return figures.map((figure) => {
    const rows = figure.estimates.map((each, place) => {
      const marks = each && [
        h("i", { class: seriesOf(place, names), style: between(0, each.mean) }),
        h("i", { class: "interval", style: between(each.low ?? each.mean, each.high ?? each.mean) }),
      ];
      return h(
        "div",
        { class: "bar-row" },
        h("span", {}, names[place]),
        h("span", { class: "track" }, marks),
        h("span", {}, each ? figureOf(each.mean, figure.isChance) : "–"),
      );
    });
    return h("div", { class: "figure-row" }, h("b", {}, figure.label), h("div", {}, rows), verdictOf(figure));
  });
}

/**
 * How the lengths of games are spread, each game's on one axis.
 * @param {Bench.Figure} figure @param {string[]} names
 */
export function histograms({ estimates, label }, names) {
  const all = estimates.map((each) => each?.histogram ?? []);
  const [least, most] = [
    Math.min(...all.flat().map(({ from }) => from)),
    Math.max(...all.flat().map(({ to }) => to + 1)),
  ];
  const at = (/** @type {number} */ value) => (value - least) / (most - least);
  const rough = 10 ** Math.floor(Math.log10(Math.max(1, (most - least) / 4)));
  const step =
    [1, 2, 5, 10].map((times) => times * rough).find((size) => (most - least) / size <= 8) ?? rough;
  const ticks = [];
  for (let tick = Math.ceil(least / step) * step; tick < most; tick += step)
    ticks.push(h("span", { style: `left: ${percent(at(tick + 0.5))}` }, String(tick)));
  const rows = all.map((own, place) => {
    const height = (/** @type {typeof own[0]} */ { from, to, games }) => games / (to + 1 - from);
    const tallest = Math.max(...own.map(height));
    const columns = own.map((bar) => {
      const style = `left: ${percent(at(bar.from))}; width: ${percent(at(bar.to + 1) - at(bar.from))}; height: ${percent(height(bar) / tallest)}`;
      return h("i", {
        class: seriesOf(place, names),
        style,
        title: `${bar.games} games took ${bar.from} to ${bar.to} ${label}`,
      });
    });
    return [h("span", {}, names[place]), h("div", { class: "spread" }, columns)];
  });
  const about = `How often games take each number of ${label}`;
  return (
    all.flat().length > 0 &&
    h(
      "div",
      { class: "histograms", role: "img", "aria-label": about },
      rows,
      h("span", {}, label),
      h("div", { class: "axis" }, ticks),
    )
  );
}
