// The rule about input that is run as code or used as a path. The extractor finds the flows.
import type { Rule } from "./judge.js";
import { SINKS, type Sink } from "./model.js";

const SINK_NAMES: Readonly<Record<Sink, string>> = {
  sql: "raw SQL",
  shell: "a shell command",
  eval: "code that is evaluated",
  path: "a file path",
};

export const unsafeInput: Rule = {
  name: "unsafe-input",
  severity: "high",
  repair:
    "Give SQL its values as parameters, and a program its arguments as a list with no shell. Do not evaluate input. Resolve a path, and refuse it unless it starts with the allowed folder.",
  concerns: ({ kind }) => kind === "tool" || kind === "endpoint",
  judge: ({ flows = [] }) => {
    const sinks = SINKS.filter((sink) => flows.some((flow) => flow.sink === sink));
    if (sinks.length === 0) return null;
    return {
      problem: `puts its input into ${sinks.map((sink) => SINK_NAMES[sink]).join(" and ")}`,
      evidence: sinks.flatMap((sink) => flows.find((flow) => flow.sink === sink)?.steps ?? []),
    };
  },
};
