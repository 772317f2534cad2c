// Step 1: tick house rules, and set options.

import { grouped } from "../../javascript/engine/drawing.js";
import { button, h, lasting, select, steady } from "../../rulebook/play/web/dom.js";
import { busy, listed, marked, problemList } from "./parts.js";
import { ask } from "./server.js";

/** Without case or accents. @param {string} text */
function folded(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

export class Choose {
  /** @param {import("./desk.js").Desk} desk */
  constructor(desk) {
    this.desk = desk;
    /** The last that came, which stay on the screen until the next. @type {Bench.Choices | undefined} */
    this.choices = undefined;
    this.asked = this.answered = -1;
    /** Ticks that the list does not show yet. @type {Map<string, boolean>} */
    this.pending = new Map();
    this.waiting = this.refusals = 0;
    /** @type {Map<string, Bench.Clash>} */
    this.refused = new Map();
    /** @type {Map<string, string>} */
    this.complaints = new Map();
    const about = "Search the house rules";
    this.search = h("input", {
      type: "search",
      placeholder: about,
      "aria-label": about,
      oninput: desk.redraw,
    });
  }

  async refresh() {
    const { file } = this.desk;
    const { version } = file;
    if (this.asked === version || this.waiting || !file.analysis) return;
    this.asked = version;
    const found = await file.tried(() => ask("choices", file.draft));
    if (!found || version !== file.version || this.waiting) return;
    [this.choices, this.answered] = [found, version];
    this.pending.clear();
    this.desk.redraw();
  }

  /** @param {Bench.HouseRule} rule @param {boolean} on */
  async tick({ name }, on) {
    this.pending.set(name, on);
    this.refused.clear();
    this.waiting++;
    this.desk.redraw();
    const answer = await this.desk.file.edit("tick", { rule: name, on });
    if (answer?.clash) this.refused.set(name, answer.clash);
    if (answer?.text === undefined) this.pending.delete(name);
    [this.waiting, this.asked] = [this.waiting - 1, -1];
    this.desk.redraw();
  }

  /** @param {string} name @param {string | null} value */
  async set(name, value) {
    const { file } = this.desk;
    const isSet = await file.edit("set_option", { option: name, value });
    const option = this.choices?.options.find((each) => each.name === name);
    this.complaints = new Map(isSet ? [] : [[name, file.notice]]);
    if (!isSet) [file.notice, this.refusals] = ["", this.refusals + 1];
    else if (option && value !== null) option.value = value;
    this.desk.redraw();
  }

  view() {
    const { desk, choices } = this;
    const { file } = desk;
    this.refresh();
    if (!choices) return busy("Reading the library…");
    const isCurrent = this.answered === file.version && !this.waiting;
    const open = choices.rules.filter(({ ticked, clash }) => !ticked && !clash).map(({ name }) => name);
    if (isCurrent && open.length) file.works.clashes.want({ ...file.draft, rules: open });
    const errors = file.analysis?.problems.filter(({ severity }) => severity === "error") ?? [];
    return h(
      "div",
      { class: "columns" },
      h(
        "section",
        { "aria-busy": String(!isCurrent) },
        h("h2", {}, "House rules"),
        problemList(errors, desk.goTo),
        this.rules(choices),
      ),
      h("section", {}, h("h2", {}, "Settings"), this.options(choices)),
    );
  }

  /** @param {Bench.Choices} choices */
  rules({ game, isVariant, rules }) {
    const { desk } = this;
    if (!game) return h("p", {}, "They are listed once the first line says which game this is.");
    if (!isVariant) {
      const variant = async () =>
        (await ask("create", { game: "", title: `Our ${game}`, beside: desk.file.name })).name;
      return [
        h("p", {}, "This file is a whole game. House rules and settings go in a variant of it."),
        button("variant", "Start a variant of this game", () => desk.open(variant)),
      ];
    }
    if (!rules.length)
      return h(
        "p",
        {},
        `The library has no house rules for ${game}. You can write your own in the next step.`,
      );
    const wanted = folded(this.search.value).split(/\s+/);
    const found = rules.filter((rule) =>
      wanted.every((word) => folded(`${rule.title} ${rule.words} ${rule.topic} ${rule.name}`).includes(word)),
    );
    const ticked = rules
      .filter((rule) => this.pending.get(rule.name) ?? rule.ticked)
      .map(({ title }) => title);
    return [
      lasting(this.search),
      h(
        "p",
        { class: "note", role: "status" },
        ticked.length
          ? `Ticked: ${ticked.join("; ")}.`
          : `Tick those that your group plays. With none, it is standard ${game}.`,
      ),
      !found.length && h("p", {}, "No house rule has those words."),
      [...grouped(found, ({ topic }) => topic)].map(([topic, own]) =>
        h(
          "fieldset",
          {},
          h("legend", {}, topic),
          own.map((rule) => this.rule(rule)),
        ),
      ),
    ];
  }

  /** @param {Bench.HouseRule} rule */
  rule(rule) {
    const { name, title, words, through } = rule;
    const isTicked = this.pending.get(name) ?? rule.ticked;
    const later = this.desk.file.works.clashes.news.find((news) => news.name === name)?.clash;
    /** @type {Bench.Clash | null | undefined} */
    const clash = isTicked ? null : (rule.clash ?? later ?? this.refused.get(name));
    const isLocked = !!clash || !!through;
    const box = h("input", {
      type: "checkbox",
      checked: isTicked,
      "data-key": `rule ${name}`,
      "aria-disabled": isLocked && "true",
      "aria-describedby": `about-${name}`,
    });
    box.addEventListener("click", (event) =>
      isLocked ? event.preventDefault() : this.tick(rule, box.checked),
    );
    const against =
      clash &&
      (clash.with.length
        ? `Clashes with ${listed(clash.with.map((each) => (each.startsWith("your own") ? each : `“${each}”`)))}.`
        : "Does not go with these rules.");
    return h(
      "div",
      { class: isLocked ? "choice locked" : "choice" },
      h("label", {}, steady(box), h("b", {}, title)),
      h(
        "small",
        { id: `about-${name}` },
        words,
        through &&
          h("em", {}, through === title ? " Your file starts from it." : ` It comes with “${through}”.`),
        clash && h("strong", { class: "clash", title: clash.why }, ` ${against}`),
        clash && !clash.with.some((each) => !each.startsWith("your own")) && [" ", marked(clash.why)],
      ),
    );
  }

  /** @param {Bench.Choices} choices */
  options({ options, isVariant }) {
    if (!options.length) return h("p", {}, "These rules have no settings.");
    return options.map((option) => {
      const { name, label, more, isOwn, setBy } = option;
      const control = controlOf(option, (value) => this.set(name, value));
      control.toggleAttribute("disabled", !isVariant);
      const complaint = this.complaints.get(name);
      // Each refusal makes it a new control, which shows the value that still stands.
      if (complaint) control.setAttribute("data-refused", String(this.refusals));
      return h(
        "div",
        { class: "option" },
        h("label", {}, h("span", {}, label), steady(control)),
        (more || setBy) && h("small", {}, more, setBy && ` Set by “${setBy}”.`),
        isOwn && button(`usual ${name}`, "Back to the usual", () => this.set(name, null)),
        complaint && h("p", { class: "notice", role: "alert" }, marked(complaint)),
      );
    });
  }
}

/** @param {Bench.Option} option @param {(value: string) => void} change */
function controlOf({ name, kind, value, values = [], low, high, allowed }, change) {
  const key = `option ${name}`;
  if (kind === "choice") return select(key, values, value, change);
  const kinds = {
    bool: { type: "checkbox", checked: value === "true" },
    number: { type: "number", value, min: low ?? undefined, max: high ?? undefined },
    text: { type: "text", value, title: allowed },
  };
  const input = h("input", { ...kinds[kind], "data-key": key });
  input.addEventListener("change", () => change(kind === "bool" ? String(input.checked) : input.value));
  return input;
}
