// Requests to the server, and long work that runs there.

/** The server has refused, or is gone. The message is for the host. */
export class Refusal extends Error {}

const GONE = "The workbench cannot be reached. Start `rulespec ui` again: this browser has kept your text.";
const PAGE = crypto.randomUUID();

/** @param {{message: string, hint?: string}[]} errors */
function worded(errors) {
  return errors
    .map(({ message, hint }) => `${message.replace(/\.$/, "")}${hint ? `: ${hint}` : ""}.`)
    .join(" ");
}

/** Throws `Refusal`. @param {string} request @param {object} fields @returns {Promise<any>} */
export async function ask(request, fields = {}, keepalive = false) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, keepalive };
  const answer = await fetch(`api/${request}`, { ...options, body: JSON.stringify(fields) }).catch(
    () => null,
  );
  if (answer?.status === 413) throw new Refusal("That is too large.");
  const data = await answer?.json().catch(() => null);
  if (!data) throw new Refusal(GONE);
  if (data.errors) throw new Refusal(worded(data.errors));
  return data;
}

let turns = 0;

/** One kind of work. It holds only the news of what was last asked for. */
export class Work {
  /** @param {string} kind @param {() => void} heard */
  constructor(kind, heard) {
    this.kind = kind;
    this.heard = heard;
    this.turn = 0;
    this.asked = this.job = this.failure = "";
    /** @type {Record<string, any>[]} */
    this.news = [];
    this.isDone = false;
    addEventListener("pagehide", () => this.stop());
  }

  /** The address of a file that it has made. @param {string} name */
  file(name) {
    return `made/${this.job}/${name}`;
  }

  /** The latest news with this field. @param {string} field */
  latest(field) {
    return this.news.filter((news) => field in news).at(-1);
  }

  stop() {
    if (this.asked && !this.isDone)
      ask("stop", { slot: `${PAGE} ${this.kind}`, turn: ++turns }, true).catch(() => {});
    Object.assign(this, { turn: ++turns, asked: "", job: "", failure: "", news: [], isDone: false });
  }

  /** Starts it, unless this very work is under way or done. @param {object} fields */
  async want(fields) {
    if (this.asked === JSON.stringify(fields)) return;
    const turn = ++turns;
    Object.assign(this, {
      turn,
      asked: JSON.stringify(fields),
      job: "",
      failure: "",
      news: [],
      isDone: false,
    });
    try {
      const { job } = await ask(`start_${this.kind}`, { slot: `${PAGE} ${this.kind}`, turn, ...fields });
      while (this.turn === turn && !this.isDone) {
        const { news } = await ask("news", { job: job ?? "", known: this.news.length });
        if (this.turn !== turn || !news.length) continue;
        const last = news.at(-1);
        const failure = last.errors ? worded(last.errors) : last.stopped ? "It was stopped." : "";
        Object.assign(this, { job, news: [...this.news, ...news], isDone: !!last.done, failure });
        this.heard();
      }
    } catch (thrown) {
      if (!(thrown instanceof Refusal)) throw thrown;
      if (this.turn !== turn) return;
      Object.assign(this, { failure: thrown.message, isDone: true });
      this.heard();
    }
  }
}
