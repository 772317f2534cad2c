// The ways in which a step can go wrong.

import { show } from "./values.js";

/**
 * A breach of `in_range`, `tables_complete` or `tables_agree`. It is no `Error`, whose stack is slow to take.
 */
export class Fault {
  /** @param {Site} site @param {Value[]} details */
  constructor(site, details) {
    this.site = site;
    this.details = details;
  }

  get message() {
    const shown = this.details.map((detail, place) => show(detail, this.site.types[place]));
    const text = this.site.text.replace(/\{\{|\}\}|\{\}/g, (brace) =>
      brace === "{}" ? `${shown.shift()}` : brace[0],
    );
    return `${text} (${this.site.where})`;
  }
}

/** A step or a draw that was given is not one that the rules allow. `step` counts from setup, which is 0. */
export class Misfit extends Error {
  /** @type {number | undefined} */
  step;
}

/** Throws anything else again. @param {unknown} thrown */
export function unlessFault(thrown) {
  if (thrown instanceof Fault) return thrown;
  throw thrown;
}

/** @template T, U @param {() => T} work @param {U} otherwise @returns {T | U} */
export function orElse(work, otherwise) {
  try {
    return work();
  } catch (thrown) {
    unlessFault(thrown);
    return otherwise;
  }
}
