// What the play page is told of a game. rulespec/rulebook/play/page.py writes a `Book`.

/** Paragraphs of the book, and where they stand in it. */
interface Passage {
  words: string[];
  link: string;
}

/** The prose of a def, and the arguments that it was called with. */
type Reason = [Passage & { subjects: Type[] }, ...Value[]] | 0;

/** A `when` line, or one part of its `and`. */
interface Condition extends Passage {
  holds: Formula;
  reason?: Formula<Reason>;
  text: string;
}

/** A `forbid` or a `must`, as it judges one move. */
interface Limit extends Passage {
  name: string;
  kind: "forbid" | "must";
  comesTrue: Formula;
  text: string;
}

interface AboutAction extends Passage {
  label: string;
  fields: string[];
  tellsItsArguments?: boolean;
  conditions: Condition[];
  limits: Limit[];
}

interface Shown {
  name: string;
  label: string;
  indexes: Type[];
  type: Type;
  value: Formula<Value>;
  per: number;
  isRank: boolean;
  isResult: boolean;
  holdsPlayers: boolean;
}

interface Invariant extends Passage {
  name: string;
  holds: Formula;
  isOfSteps: boolean;
  isProved: boolean;
}

/** One that does not bind may be overruled. `culprits` are the values of `subject` that break it. */
interface Expectation {
  holds: Formula;
  culprits?: Formula<Value[]>;
  subject?: Type;
  words: string[];
  text: string;
  binds: boolean;
}

interface SheetField {
  variable: number;
  label: string;
  adds: boolean;
  isSpare: boolean;
}

interface Sheet {
  name: string;
  title: Formula<string>;
  words: string[];
  actions: string[];
  until?: string;
  fields: SheetField[];
  run: Procedure;
  expectations: Expectation[];
  promises: string[];
  shown: Shown[];
}

/** `actions` go with setup, the rules and the moves, `states` with the variables, and `ranks` with the moves. */
interface Edition {
  game: Game;
  header: { game: string; with: string[]; options: Record<string, unknown> };
  mark: { library: string[]; digest: string; options: Record<string, unknown> };
  players?: Scalar;
  /** That of each player's pieces, if it is known. */
  colours: string[];
  /** Whose turn it is, even while a rule applies. */
  mover?: Formula;
  actions: AboutAction[];
  picks: [name: string, label: string][];
  states: { label: string; isPrivate: boolean; holdsPlayers: boolean }[];
  results: Shown[];
  promises: Invariant[];
  strategies: { name: string; label: string; ranks: Formula[] }[];
  sheets: Sheet[];
}

interface Example {
  name: string;
  title: string;
  words: string[];
  edition: number;
  steps: unknown[];
}

/** The first edition is the book's. Any others have the options that an example sets. */
interface Book {
  editions: Edition[];
  examples: Example[];
  language: string;
  words: [english: string, translated: string][];
}

/** Why something is refused. `text` is the rule as it is written, where it has no words of its own. */
interface Objection extends Partial<Passage> {
  lead?: string;
  text?: string;
  subject?: [Value, Type][];
  canBeOverruled?: boolean;
}

/** What the page's parts need in order to speak of a game. */
interface Company {
  edition: Edition;
  names: string[];
}

type Child = Node | string | false | null | undefined | Child[];
