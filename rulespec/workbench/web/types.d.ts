// What the server answers. rulespec/workbench/api.py has the requests.

declare namespace Bench {
  interface Home {
    folder: string;
    key: string;
    first: string;
    files: string[];
    games: { name: string; title: string }[];
  }

  /** `span` is the line and column of its start, and of its end. */
  interface Problem {
    severity: "error" | "warning" | "information";
    message: string;
    hint: string;
    also: string[];
    span: [number, number, number, number] | null;
  }

  interface Analysis {
    loads: boolean;
    title: string | null;
    problems: Problem[];
  }

  interface Clash {
    with: string[];
    why: string;
  }

  /** `through` is the title of what brings it in, if the file does not name it. */
  interface HouseRule {
    name: string;
    title: string;
    topic: string;
    words: string;
    ticked: boolean;
    through: string | null;
    clash: Clash | null;
  }

  interface Option {
    name: string;
    label: string;
    more: string;
    kind: "bool" | "number" | "choice" | "text";
    value: string;
    allowed: string;
    isOwn: boolean;
    setBy?: string;
    values?: [string, string][];
    low?: number | null;
    high?: number | null;
  }

  interface Choices {
    game: string | null;
    isVariant: boolean;
    rules: HouseRule[];
    options: Option[];
  }

  interface Offer {
    word: string;
    detail: string;
    prose: string;
  }

  interface Helps {
    recipes: { title: string; words: string; game: string; code: string; fits: boolean }[];
    words: { form: string; meaning: string }[];
  }

  /** `verdict` is empty until it is settled. `play` numbers the files of the play that shows it. */
  interface Finding {
    name: string;
    kind: string;
    verdict: "" | "fails" | "open" | "changed" | "tested" | "holds";
    word: string;
    meaning: string;
    words: string;
    message: string;
    untilPlayStops: boolean;
    line: number | null;
    play?: number;
    steps?: number;
  }

  interface Estimate {
    mean: number;
    low: number | null;
    high: number | null;
    percentiles?: Record<string, number>;
    histogram?: { from: number; to: number; games: number }[];
  }

  /** It has an estimate for each game, the standard one first. */
  interface Figure {
    label: string;
    isChance: boolean;
    estimates: (Estimate | null)[];
    difference: { mean: number; stderr: number | null; low: number | null; real: boolean } | null;
  }

  interface Comparison {
    runs: { name: string; games: number; unfinished: number; stop: string | null }[];
    length: Figure;
    pace: string;
    families: {
      label: string;
      figures: Figure[];
      fairness: ({ real: boolean; above: string[]; below: string[] } | null)[];
    }[];
    results: Figure[];
  }

  interface Book {
    isDraft: boolean;
    downloads: [name: string, label: string][];
    warnings: string[];
  }

  /** One of the five steps. `view` also starts whatever work the step still lacks. */
  interface Step {
    view(): Child;
  }
}
