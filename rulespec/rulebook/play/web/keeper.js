// Holds the game or evening of one tab: keeps it after each change, and offers to save, load and start again.

import { button, fold, h, lasting } from "./dom.js";
import { say } from "./language.js";
import { download, saveText, Unreadable } from "./saves.js";
import { Slot } from "./storage.js";

/** @template {{edition: Edition, toJson: () => object, isWorthKeeping: boolean}} T */
export class Keeper {
  /**
   * `open` throws `Unreadable`.
   * @param {string} name @param {(text: string) => T} open @param {() => T} fresh @param {() => void} redraw
   */
  constructor(name, open, fresh, redraw) {
    this.name = name;
    this.slot = new Slot(name, open);
    this.redraw = redraw;
    this.kept = this.slot.load() ?? fresh();
    /** Called when another save has taken the place of this one. */
    this.onReplaced = () => {};
    this.refusal = "";
    this.picker = h("input", { type: "file", accept: ".json,application/json", hidden: true });
    this.picker.addEventListener("change", async () => {
      const file = this.picker.files?.[0];
      if (file) this.load(await file.text().catch(() => ""), file.name);
      this.picker.value = "";
    });
    this.isDue = false;
    addEventListener("pagehide", () => this.write());
    document.addEventListener("visibilitychange", () => this.write());
    // Another tab of the same book has played on.
    addEventListener("storage", ({ key }) => {
      if (key !== this.slot.key) return;
      this.kept = this.slot.load() ?? this.kept;
      this.onReplaced();
      redraw();
    });
  }

  /** It is written once the page has answered, or at once if the page is about to go. */
  keep() {
    this.isDue = true;
    requestAnimationFrame(() => setTimeout(() => this.write()));
    if (document.hidden) this.write();
  }

  write() {
    if (!this.isDue) return;
    const wasKept = this.slot.isKept;
    this.isDue = false;
    this.slot.keep(saveText(this.kept));
    if (wasKept !== this.slot.isKept) this.redraw();
  }

  /** The one before can be brought back. @param {T} other */
  replace(other) {
    if (this.kept.isWorthKeeping) this.slot.earlier = saveText(this.kept);
    this.kept = other;
    this.refusal = "";
    this.onReplaced();
    this.keep();
    this.redraw();
  }

  /** @param {string} text @param {string} name */
  load(text, name) {
    try {
      this.replace(this.slot.open(text));
    } catch (thrown) {
      if (!(thrown instanceof Unreadable)) throw thrown;
      this.refusal = `${say("{name} was not loaded, and nothing has changed.", { name })} ${thrown.message}`;
      this.redraw();
    }
  }

  get fileName() {
    const title = this.kept.edition.game.title
      .replace(/[^\p{L}\p{N}]+/gu, "-")
      .replace(/^-|-$/g, "")
      .slice(0, 60);
    const today = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
    return `${title || "game"}-${today}.json`;
  }

  /** What must be seen before anything else. */
  warnings() {
    const strays = this.slot.strays.map(({ key, text, why }) => {
      const discard = () => (this.slot.discard(key), this.redraw());
      const buttons = [
        button(`keep ${key}`, say("Save it to a file"), () => download(this.fileName, text)),
        button(`discard ${key}`, say("Delete it"), discard),
      ];
      return h(
        "div",
        { class: "objection" },
        h(
          "p",
          {},
          `${say("This browser holds a save that cannot be opened here. It is left as it is.")} ${why}`,
        ),
        h("p", { class: "row" }, buttons),
      );
    });
    const unkept = say("This browser is not keeping your game. Save it to a file before you close the page.");
    return [strays, !this.slot.isKept && h("p", { class: "objection", role: "alert" }, unkept)];
  }

  /** @param {() => T} fresh */
  controls(fresh) {
    const { earlier } = this.slot;
    const content = () => [
      h(
        "p",
        { class: "note" },
        say("This browser keeps your place, even if you close the page. A file can go to another device."),
      ),
      h(
        "p",
        { class: "row" },
        button("save", say("Save to a file"), () => download(this.fileName, saveText(this.kept))),
        button("load", say("Load a file"), () => this.picker.click()),
      ),
    ];
    const refusal =
      this.refusal &&
      h("p", { class: "objection", role: "alert", tabindex: -1, "data-focus": true }, this.refusal);
    this.refusal = "";
    return [
      fold(`${this.name} saving`, say("Save or load"), content),
      lasting(this.picker),
      refusal,
      h(
        "p",
        { class: "row" },
        button("again", say("Start again"), () => this.replace(fresh())),
        earlier &&
          button("back", say("Bring back the one before"), () => this.load(earlier, say("The one before"))),
      ),
    ];
  }
}
