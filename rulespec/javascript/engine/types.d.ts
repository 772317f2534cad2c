// What the generated code and the engine agree on. rulespec/javascript/definition.py writes a `Game`.

/** A number while it is a safe integer, and else a BigInt. A truth value is 0 or 1. */
type Whole = number | bigint;
type Value = Whole | Value[];
type State = Whole[];

interface Scalar {
  kind: "number" | "bool" | "enum" | "set";
  low?: Whole;
  high?: Whole;
  only?: Whole[];
  names?: string[];
  /** The names as a sentence has them. */
  words?: string[];
  member?: Scalar;
  /** The word for an empty set. */
  none?: string;
  title?: string;
}

interface ListType {
  kind: "list";
  item: Type;
  length: number;
  title?: string;
}

type Type = Scalar | ListType;
type Formula<T = Whole> = (state: State, old: State, ...args: Value[]) => T;
type Procedure = (state: State, old: State, context: Context, ...args: Value[]) => void;

interface Site {
  kind: string;
  text: string;
  types: Type[];
  where: string;
}

/** `values` are the faces of a die, the cards to deal, or all that a pick chooses from. */
interface Draw {
  kind: "roll" | "pick" | "shuffle";
  name: string;
  type: Type;
  values: Value[];
}

type Chance = (draw: Draw, fitting?: Value[], weights?: Whole[]) => Value;

interface Context {
  draw: Chance;
  told?: (words: string) => void;
  shape?: (given: Partial<Shape>) => void;
  /** Whether to run the steps that draw the same in every state. */
  withBackdrop?: boolean;
}

interface Action {
  name: string;
  parameters: { name: string; type: Type }[];
  /** A rule has a `guard`. A move has `legal` and `by`. */
  guard?: Formula;
  legal?: Formula<Value[][]>;
  by?: Formula;
  run: Procedure;
  overriddenBy: string[];
}

interface Variable {
  name: string;
  type: Scalar;
  offset: number;
  indexes: Scalar[];
  /** Each value, with the length of its run. */
  start: [Whole, number][];
}

interface Result {
  name: string;
  parameters: Type[];
  type: Type;
  value: Formula;
}

interface Picture {
  name: string;
  title: string;
  isPosition: boolean;
  run: Procedure;
}

interface Style {
  palette: [tint: string, shade: string][];
  fonts: string;
  outlines: [radii: number[], turn: number][];
  light: [colour: number, fill: string][];
  ranges: [attribute: "x", low: number, high: number][];
  mostShapes: number;
}

interface Game {
  title: string;
  options: [string, unknown][];
  variables: Variable[];
  setup: Action;
  rules: Action[];
  moves: Action[];
  finish: Formula;
  results: Result[];
  pictures: Picture[];
  style: Style;
}

interface Cell {
  name: string;
  variable: Variable;
  indexes: Whole[];
}

interface Instance {
  action: Action;
  args: Value[];
}

/** After a `fault`, `after` is `before`. `given` are the cells that were set by hand after setup. */
interface Step extends Instance {
  draws: { draw: Draw; value: Value }[];
  before: State;
  after: State;
  tells: string[];
  fault?: import("./faults.js").Fault;
  given?: Record<string, unknown>;
}

/** `enabled` are the rule that applies, the legal moves, or the rules that clash. */
interface Situation {
  kind: "rule" | "moves" | "finished" | "stuck" | "clash" | "fault";
  enabled: Instance[];
  players: Whole[];
  results: { result: Result; args: Value[]; value: Whole }[];
  fault?: import("./faults.js").Fault;
}

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

interface Shape extends Box {
  kind: string;
  to_x: number;
  to_y: number;
  text: string;
  size: number;
  align: "left" | "centre" | "right";
  sign: string;
  colour: number;
  key: string;
  alt: string;
}
