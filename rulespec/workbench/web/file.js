// The open file: its text here and on disk, and all that is known of this very text.

import { keep, recall } from "./memory.js";
import { ask, Refusal, Work } from "./server.js";

// In milliseconds: the pause in typing before errors are looked for, and before the checks start.
const TO_ANALYSE = 40;
const TO_CHECK = 600;

export class OpenFile {
  /**
   * @param {string} name @param {{text: string, stamp: string, surroundings: string}} disk
   * @param {() => void} redraw
   */
  constructor(name, { text, stamp, surroundings }, redraw) {
    const draft = recall(`draft ${name}`);
    const hasDraft = typeof draft?.text === "string" && draft.text !== text;
    this.name = name;
    this.redraw = redraw;
    this.saved = text;
    /** @type {string} */
    this.text = hasDraft ? draft.text : text;
    /** That of the file which this text started from. @type {string} */
    this.stamp = hasDraft ? String(draft.stamp) : stamp;
    /** The stamp on disk, if the file has changed there under unsaved text. @type {string | undefined} */
    this.conflict = this.stamp === stamp ? undefined : stamp;
    this.surroundings = surroundings;
    this.notice = "";
    this.isKept = true;
    /** It rises with each change, so an answer for an older one can be told. */
    this.version = 0;
    /** @type {Bench.Analysis | undefined} */
    this.analysis = undefined;
    /** @type {Promise<unknown>} */
    this.analysing = Promise.resolve();
    /** Saves and edits by the server go one at a time. @type {Promise<unknown>} */
    this.queue = Promise.resolve();
    this.timer = 0;
    this.works = {
      check: new Work("check", redraw),
      clashes: new Work("clashes", redraw),
      comparison: new Work("comparison", redraw),
      book: new Work("book", redraw),
    };
    this.outdate(0);
  }

  get isSaved() {
    return this.text === this.saved && this.conflict === undefined;
  }

  /** The fields that say which text a request is about. */
  get draft() {
    return { name: this.name, text: this.text };
  }

  /** Drops all that was known, and finds it out again. @param {number} pause */
  outdate(pause) {
    const [version, began] = [++this.version, performance.now()];
    const isCurrent = () => version === this.version;
    this.analysis = undefined;
    for (const work of Object.values(this.works)) work.stop();
    clearTimeout(this.timer);
    const analyse = async () => {
      const found = isCurrent() && (await this.tried(() => ask("analyse", this.draft)));
      if (!found || !isCurrent()) return;
      this.analysis = found;
      this.redraw();
      if (found.loads)
        this.timer = setTimeout(() => this.works.check.want(this.draft), began + pause - performance.now());
    };
    this.timer = setTimeout(
      () => (this.analysing = this.analysing.then(analyse)),
      Math.min(pause, TO_ANALYSE),
    );
  }

  close() {
    this.version++;
    clearTimeout(this.timer);
    for (const work of Object.values(this.works)) work.stop();
  }

  /** @param {string} text */
  setText(text, pause = TO_CHECK) {
    if (text === this.text) return;
    this.text = text;
    this.notice = "";
    this.keepDraft();
    this.outdate(pause);
    this.redraw();
  }

  keepDraft() {
    this.isKept = keep(`draft ${this.name}`, this.isSaved ? null : { text: this.text, stamp: this.stamp });
  }

  /** A refusal becomes the notice. @template T @param {() => Promise<T>} act */
  async tried(act) {
    try {
      return await act();
    } catch (thrown) {
      if (!(thrown instanceof Refusal)) throw thrown;
      this.notice = thrown.message;
      this.redraw();
      return undefined;
    }
  }

  /** @template T @param {() => Promise<T>} act */
  inTurn(act) {
    const done = this.queue.then(() => this.tried(act));
    this.queue = done.catch(() => {});
    return done;
  }

  /**
   * A change that the server works out. It is saved too, unless there was unsaved typing.
   * @param {string} request @param {object} fields
   */
  edit(request, fields) {
    return this.inTurn(async () => {
      const { text } = this;
      const answer = await ask(request, { ...this.draft, ...fields });
      if (text !== this.text)
        throw new Refusal("The text changed meanwhile, so that was not done. Try again.");
      const wasSaved = this.isSaved;
      if (answer.text !== undefined) this.setText(answer.text, TO_CHECK);
      if (wasSaved && !this.isSaved) await this.write(this.stamp);
      return answer;
    });
  }

  /** It overwrites only the file with this stamp. @param {string} [stamp] */
  save(stamp) {
    return this.inTurn(() => this.write(stamp ?? this.stamp));
  }

  /** @param {string} over */
  async write(over) {
    const { text } = this;
    const { saved, stamp } = await ask("save", { ...this.draft, stamp: over });
    Object.assign(
      this,
      saved ? { saved: text, stamp, conflict: undefined, notice: "" } : { conflict: stamp },
    );
    this.keepDraft();
    this.redraw();
  }

  /** Takes the text that is on disk. */
  async reread() {
    const { version } = this;
    const { text, stamp } = await ask("read", { name: this.name });
    if (version !== this.version) return;
    Object.assign(this, { saved: text, stamp, conflict: undefined });
    this.setText(text, 0);
    this.keepDraft();
    this.redraw();
  }

  /** Looks whether another program has changed this file, or one that it may build on. */
  watch() {
    return this.inTurn(async () => {
      const { stamp, surroundings } = await ask("look", { name: this.name });
      if (surroundings !== this.surroundings) {
        this.surroundings = surroundings;
        this.outdate(0);
        this.redraw();
      }
      if (stamp === (this.conflict ?? this.stamp)) return;
      if (this.isSaved && stamp) return this.reread();
      this.conflict = stamp === this.stamp ? undefined : stamp;
      this.keepDraft();
      this.redraw();
    });
  }
}
