// The dark theme, the menu and the search. The rules read without any of it.
// It is a classic script, since a page that is opened from a folder may not import modules.
"use strict";

(() => {
  const THEME = "rulespec-theme";
  const MOST_FOUND = 40;
  const root = document.documentElement;

  /** A browser may refuse storage, and the page must work all the same. @param {() => void} use */
  function withStorage(use) {
    try {
      use();
    } catch {
      // The choice then lasts only as long as the page.
    }
  }

  withStorage(() => {
    const kept = localStorage.getItem(THEME);
    if (kept === "dark" || kept === "light") root.dataset.theme = kept;
  });

  /** @param {HTMLButtonElement} button */
  function offerThemes(button) {
    const system = matchMedia("(prefers-color-scheme: dark)");
    const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
    const show = () => button.setAttribute("aria-pressed", String(isDark()));
    button.addEventListener("click", () => {
      const theme = (root.dataset.theme = isDark() ? "light" : "dark");
      withStorage(() => localStorage.setItem(THEME, theme));
      show();
    });
    system.addEventListener("change", show);
    button.hidden = false;
    show();
  }

  /** Without case or accents, and of the same length, so that a match can be marked. @param {string} text */
  function folded(text) {
    return text.replace(/[\p{Lu}\u00c0-\u1fff]/gu, (letter) => {
      const plain = letter
        .toLowerCase()
        .normalize("NFD")
        .replace(/[\u0300-\u036f]/g, "");
      return plain.length === letter.length ? plain : letter;
    });
  }

  /** A long word loses its ending, so that "captured" finds "captures". @param {string} query */
  function stems(query) {
    const words = folded(query).match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
    return words.map((word) => (word.length > 4 ? word.replace(/(ing|ed|es|ar|er|s|e|a|o)$/, "") : word));
  }

  /** @param {string} text @param {string[]} wanted */
  function marked(text, wanted) {
    const found = document.createElement("span");
    let done = 0;
    for (const match of folded(text).matchAll(new RegExp(wanted.join("|"), "gu"))) {
      const mark = document.createElement("mark");
      mark.textContent = text.slice(match.index, match.index + match[0].length);
      found.append(text.slice(done, match.index), mark);
      done = match.index + match[0].length;
    }
    found.append(text.slice(done));
    return found;
  }

  /**
   * Passages with every word, and then one for each heading that supplies the rest.
   * @param {string[]} wanted
   */
  function search(wanted) {
    /**
     * The address, heading and words of each passage, from `search.js`.
     * @type {[string, string, string][]}
     */
    const index = Reflect.get(window, "rulebookIndex") ?? [];
    const hasAll = (/** @type {string} */ text) => wanted.every((stem) => folded(text).includes(stem));
    const direct = index.filter(([, , words]) => hasAll(words));
    const met = new Set(direct.map(([address]) => address));
    const rest = index.filter(([address, heading, words]) => {
      return !met.has(address) && hasAll(`${heading} ${words}`) && met.add(address);
    });
    return [...direct, ...rest];
  }

  /** @param {[string, string, string]} passage @param {string[]} wanted */
  function result([address, heading, words], wanted) {
    const item = document.createElement("li");
    const link = item.appendChild(document.createElement("a"));
    link.href = address;
    link.appendChild(document.createElement("strong")).append(marked(heading, wanted));
    link.append(marked(words, wanted));
    return item;
  }

  /** @param {HTMLFormElement} form @param {HTMLDetailsElement} menu */
  function offerSearch(form, menu) {
    const box = /** @type {HTMLInputElement} */ (form.querySelector("input"));
    const panel = /** @type {HTMLElement} */ (form.querySelector(".panel"));
    const status = /** @type {HTMLElement} */ (panel.querySelector("p"));
    const list = /** @type {HTMLElement} */ (panel.querySelector("ol"));
    const update = () => {
      const wanted = stems(box.value);
      const found = wanted.length ? search(wanted) : [];
      const words = (found.length ? status.dataset.found : status.dataset.nothing) ?? "";
      panel.hidden = !wanted.length;
      menu.open = false;
      status.textContent = words.replace("{count}", String(found.length));
      list.replaceChildren(...found.slice(0, MOST_FOUND).map((passage) => result(passage, wanted)));
    };
    const close = () => {
      panel.hidden = true;
      menu.open = false;
    };
    box.addEventListener("input", update);
    box.addEventListener("focus", update);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      update();
      list.querySelector("a")?.focus();
    });
    menu.addEventListener("toggle", () => (panel.hidden ||= menu.open));
    document.addEventListener("keydown", (event) => event.key === "Escape" && close());
    document.addEventListener("click", ({ target }) => {
      if (target instanceof Element && (target.closest("a") || !target.closest(".bar"))) close();
    });
    form.hidden = false;
  }

  document.addEventListener("DOMContentLoaded", () => {
    const button = document.querySelector("button.theme");
    const form = document.querySelector("form[role=search]");
    const menu = document.querySelector(".bar details");
    if (button instanceof HTMLButtonElement) offerThemes(button);
    if (form instanceof HTMLFormElement && menu instanceof HTMLDetailsElement) offerSearch(form, menu);
  });
})();
