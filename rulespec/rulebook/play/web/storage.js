// What the browser keeps for this book. A save that cannot be opened is never written over.

import { Unreadable } from "./saves.js";

// Books on one host, and all files on one computer, share a store. So each key has the book's folder.
const FOLDER = location.pathname.replace(/[^/]*$/, "");

/**
 * A browser may refuse storage, or have no room left.
 * @template T @param {() => T} use @returns {T | undefined}
 */
function safely(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** @param {string} name */
export function remembered(name) {
  return safely(() => localStorage.getItem(`rulespec ${FOLDER} ${name}`)) ?? "";
}

/** @param {string} name @param {string} value */
export function remember(name, value) {
  safely(() => localStorage.setItem(`rulespec ${FOLDER} ${name}`, value));
}

/** The place of one game or evening. @template T */
export class Slot {
  /** `open` throws `Unreadable`. @param {string} name @param {(text: string) => T} open */
  constructor(name, open) {
    this.prefix = `rulespec ${FOLDER} ${name} `;
    this.open = open;
    this.key = "";
    this.isKept = true;
    /** Saves that were found here and cannot be opened. @type {{key: string, text: string, why: string}[]} */
    this.strays = [];
  }

  /** The first save here that these rules can open. */
  load() {
    const keys = (safely(() => Object.keys(localStorage)) ?? []).filter(
      (key) => key.startsWith(this.prefix) && /\d$/.test(key),
    );
    /** @type {T | undefined} */
    let found;
    this.strays = [];
    let free = 1;
    while (keys.includes(this.prefix + free)) free++;
    this.key = this.prefix + free;
    for (const key of keys.sort()) {
      const text = localStorage.getItem(key) ?? "";
      try {
        const kept = this.open(text);
        if (found === undefined) [found, this.key] = [kept, key];
      } catch (thrown) {
        if (!(thrown instanceof Unreadable)) throw thrown;
        this.strays.push({ key, text, why: thrown.message });
      }
    }
    return found;
  }

  /** @param {string} text */
  keep(text) {
    this.isKept = safely(() => (localStorage.setItem(this.key, text), true)) ?? false;
  }

  /** The save that the present one took the place of. */
  get earlier() {
    return safely(() => localStorage.getItem(`${this.key} before`)) ?? this.unkept ?? "";
  }

  set earlier(text) {
    /** @type {string | undefined} */
    this.unkept = text;
    safely(() => localStorage.setItem(`${this.key} before`, text));
  }

  /** @param {string} key */
  discard(key) {
    for (const each of [key, `${key} before`]) safely(() => localStorage.removeItem(each));
    this.strays = this.strays.filter((stray) => stray.key !== key);
  }
}
