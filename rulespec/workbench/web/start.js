// The first screen: start a variant of a game, or open a file of the folder.

import { button, form, h, lasting, submitButton } from "../../rulebook/play/web/dom.js";
import { marked } from "./parts.js";
import { ask } from "./server.js";

export class Start {
  /** @param {Bench.Home} home @param {(name: () => Promise<string>) => void} open */
  constructor(home, open) {
    this.home = home;
    this.open = open;
    const title = h("input", { type: "text", maxlength: 100, autocomplete: "off", "data-key": "title" });
    const lines = home.games.map(() => h("small"));
    const radios = home.games.map(({ name }, place) =>
      h("input", { type: "radio", name: "game", value: name, checked: !place }),
    );
    const chosen = () => home.games[radios.findIndex((radio) => radio.checked)];
    const suggest = () => (title.placeholder = `Our ${chosen().title.replace(/^The /, "")}`);
    const create = async () =>
      (await ask("create", { game: chosen().name, title: title.value || title.placeholder })).name;
    const cards = home.games.map((game, place) =>
      h("label", { class: "card" }, radios[place], h("span", {}, h("b", {}, game.title), lines[place])),
    );
    this.form = form(
      () => open(create),
      h(
        "fieldset",
        { onchange: suggest },
        h("legend", {}, "Which game do you play?"),
        h("div", { class: "cards" }, cards),
      ),
      h(
        "p",
        { class: "row" },
        h("label", { class: "row" }, "What do you call your way of playing it?", title),
        submitButton("create", "Start"),
      ),
    );
    suggest();
    ask("summaries").then(
      (found) => home.games.forEach(({ name }, place) => (lines[place].textContent = found[name])),
      () => {},
    );
  }

  /** @param {string} notice */
  view(notice) {
    const { folder, files } = this.home;
    const buttons = files.map((name) => button(`open ${name}`, name, () => this.open(async () => name)));
    return h(
      "main",
      { class: "start" },
      h("h1", {}, "The rulespec workbench"),
      h("p", {}, "Tick your house rules, write your own, check that they work, and print the book."),
      notice && h("p", { class: "notice", role: "alert" }, marked(notice)),
      files.length > 0 && [h("h2", {}, `Go on with a file in ${folder}`), h("p", { class: "row" }, buttons)],
      h("h2", {}, "Start a new set of house rules"),
      lasting(this.form),
    );
  }
}
