// Reads a list of jobs as JSON, and prints what each exported module makes of each trace.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

// Numbers too large for JSON's own travel as text.
const jobs = JSON.parse(readFileSync(0, "utf8"), (_, value) =>
  value?.digits ? BigInt(value.digits) : value,
);
const answers = [];
for (const { module, call, trace, args } of jobs) {
  const exported = await import(pathToFileURL(module));
  try {
    const answer = exported[call](trace, ...args);
    answers.push(call === "steps" ? [...answer] : answer);
  } catch (thrown) {
    answers.push({ thrown: thrown.message, is_an_error: thrown instanceof Error });
  }
}
console.log(
  JSON.stringify(answers, (_, value) => (typeof value === "bigint" ? { digits: `${value}` } : value)),
);
