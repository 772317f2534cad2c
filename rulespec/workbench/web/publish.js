// Step 5: the look of the book, its preview, and the downloads.

import { button, h, lasting, select, steady } from "../../rulebook/play/web/dom.js";
import { keep, recall } from "./memory.js";
import { busy, failure, Frame, marked, notReady } from "./parts.js";
import { ask } from "./server.js";

const USUAL_COLOUR = "#8c2f1b";
const PAGES = [
  ["index.html", "The book"],
  ["play.html", "The play page"],
];

/** @param {File} file @returns {Promise<string>} */
function inBase64(file) {
  return new Promise((done) => {
    const reader = new FileReader();
    reader.onloadend = () => done(String(reader.result ?? "").replace(/^[^,]*,?/, ""));
    reader.readAsDataURL(file);
  });
}

export class Publish {
  /** @param {import("./desk.js").Desk} desk */
  constructor(desk) {
    this.desk = desk;
    const paper = /-(US|CA|MX|PH)$/.test(navigator.language) ? "letter" : "a4";
    /** @type {{logo: string, colour: string, lang: string, paper: string}} */
    this.look = { logo: "", colour: "", lang: "", paper, ...recall(`look ${desk.file.name}`) };
    /** @type {{logos: string[], languages: [string, string][]}} */
    this.looks = { logos: [], languages: [["", "English"]] };
    /** @type {string | undefined} */
    this.asked = undefined;
    this.page = PAGES[0][0];
    this.frame = new Frame("Preview");
    this.colour = h("input", { type: "color", value: this.look.colour || USUAL_COLOUR });
    this.colour.addEventListener("change", () => this.change({ colour: this.colour.value }));
    this.picker = h("input", { type: "file", accept: "image/*", hidden: true });
    this.picker.addEventListener("change", () => this.addLogo());
  }

  /** @param {Partial<Publish["look"]>} change */
  change(change) {
    keep(`look ${this.desk.file.name}`, Object.assign(this.look, change));
    this.colour.value = this.look.colour || USUAL_COLOUR;
    this.desk.redraw();
  }

  async addLogo() {
    const [picture] = this.picker.files ?? [];
    const added =
      picture &&
      (await this.desk.file.tried(async () =>
        ask("add_logo", { name: picture.name, data: await inBase64(picture) }),
      ));
    this.picker.value = "";
    this.asked = undefined;
    if (added) this.change({ logo: added.name });
  }

  async refresh() {
    const { file } = this.desk;
    if (this.asked === file.surroundings) return;
    this.asked = file.surroundings;
    this.looks = (await file.tried(() => ask("looks", { name: file.name }))) ?? this.looks;
    this.desk.redraw();
  }

  view() {
    const { desk, look } = this;
    const { book, check } = desk.file.works;
    const waiting = notReady(desk, "published");
    this.refresh();
    // While the proofs go on, a book that is only tested stands in.
    if (!waiting) book.want({ ...desk.file.draft, ...look, final: check.isDone });
    const made = /** @type {Bench.Book | undefined} */ (book.latest("downloads"));
    const pages = PAGES.map(([name, label]) => {
      const element = button(`page ${name}`, label, () => ((this.page = name), desk.redraw()));
      element.setAttribute("aria-pressed", String(name === this.page));
      return element;
    });
    const address = book.file(`site/${this.page}`);
    return h(
      "div",
      { class: "columns" },
      h(
        "section",
        {},
        h("h2", {}, "Preview"),
        waiting || failure(book),
        h(
          "p",
          { class: "row" },
          pages,
          made && h("a", { href: address, target: "_blank", rel: "noopener" }, "Open it in a tab"),
        ),
        made ? lasting(this.frame.showing(address)) : !waiting && !book.isDone && busy("Making the book…"),
      ),
      h(
        "section",
        {},
        h("h2", {}, "Your club's look"),
        this.controls(),
        h("h2", {}, "Downloads"),
        !waiting && this.downloads(made),
      ),
    );
  }

  controls() {
    const { look, looks } = this;
    /** @param {keyof Publish["look"]} name @param {string} label @param {[string, string][]} choices */
    const chooser = (name, label, choices) =>
      h(
        "label",
        {},
        h("span", {}, label),
        steady(select(name, choices, look[name], (value) => this.change({ [name]: value }))),
      );
    /** @type {[string, string][]} */
    const logos = [...new Set(["", ...looks.logos, look.logo])].map((name) => [name, name || "None"]);
    return [
      h(
        "div",
        { class: "option" },
        chooser("logo", "Logo", logos),
        button("add logo", "Copy a picture into the folder", () => this.picker.click()),
        lasting(this.picker),
      ),
      h(
        "div",
        { class: "option" },
        h("label", {}, h("span", {}, "Colour"), lasting(this.colour)),
        look.colour && button("usual colour", "Back to the usual", () => this.change({ colour: "" })),
      ),
      h("div", { class: "option" }, chooser("lang", "Language", looks.languages)),
      h(
        "div",
        { class: "option" },
        chooser("paper", "Paper", [
          ["a4", "A4"],
          ["letter", "US Letter"],
        ]),
      ),
    ];
  }

  /** @param {Bench.Book | undefined} made */
  downloads(made) {
    const { name, works } = this.desk.file;
    if (!made?.downloads.length)
      return (
        !works.book.failure &&
        h("p", { class: "note" }, "They are ready once the checks are done and the book is made.")
      );
    const stem = name.replace(/^.*\/|\.rules$/gi, "");
    const links = made.downloads.map(([file, label]) =>
      h("li", {}, h("a", { href: works.book.file(file), download: `${stem}-${file}` }, label)),
    );
    return [
      made.isDraft && h("p", { class: "notice" }, "A check fails, so the book is marked as a draft."),
      h("ul", { class: "downloads" }, links),
      made.warnings.map((words) => h("p", { class: "note" }, marked(`${words}.`))),
    ];
  }
}
