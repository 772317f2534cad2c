// Small things that several steps show.

import { button, h } from "../../rulebook/play/web/dom.js";

/** Words in which `backticks` mark code. @param {string} words */
export function marked(words) {
  const sentence = words.charAt(0).toUpperCase() + words.slice(1);
  return sentence.split("`").map((piece, place) => (place % 2 ? h("code", {}, piece) : piece));
}

/** @param {string[]} parts */
export function listed(parts) {
  return new Intl.ListFormat("en-GB").format(parts);
}

/** @param {string} words */
export function busy(words) {
  return h("p", { class: "busy", role: "status" }, words);
}

/** @param {Bench.Problem[]} problems @param {(line: number, column: number) => void} goTo */
export function problemList(problems, goTo) {
  const items = problems.map(({ severity, message, hint, also, span }, place) => {
    return h(
      "li",
      { class: severity },
      h("b", {}, severity === "error" ? "Error" : "Warning"),
      span && button(`problem ${place}`, `Line ${span[0]}`, () => goTo(span[0], span[1])),
      h(
        "span",
        {},
        marked(message),
        [hint, ...also].filter(Boolean).map((more) => h("small", {}, marked(more))),
      ),
    );
  });
  return items.length > 0 && h("ul", { class: "problems" }, items);
}

/**
 * What stands in the place of a step's work until the text loads.
 * @param {import("./desk.js").Desk} desk @param {string} what
 */
export function notReady({ file, goTo }, what) {
  if (!file.analysis) return busy("Reading your rules…");
  if (file.analysis.loads) return null;
  return [
    h("p", {}, `The rules have a mistake, so they cannot be ${what} yet.`),
    problemList(file.analysis.problems, goTo),
  ];
}

/** @param {import("./server.js").Work} work */
export function failure(work) {
  const again = () => (work.stop(), work.heard());
  return (
    work.failure &&
    h("p", { class: "notice", role: "alert" }, marked(work.failure), " ", button("again", "Try again", again))
  );
}

/** A frame that is loaded again only when its address changes. */
export class Frame {
  /** @param {string} title */
  constructor(title) {
    this.element = h("iframe", { title });
  }

  /** @param {string} address */
  showing(address) {
    if (this.element.getAttribute("src") !== address) this.element.setAttribute("src", address);
    return this.element;
  }
}
