import fc from "fast-check";
import { expect, test } from "vitest";
import { BUILT_IN_EVENTS } from "../projections/catalog.js";
import { EMPTY_TRAIL } from "../projections/handoff/state.js";
import { CairnError, fold, readPlan } from "../projections/index.js";
import { briefOf } from "../projections/overview/brief.js";
import { reportMarkdown, reportOf } from "../projections/overview/report.js";
import { OVERVIEW_VIEWS, situationOf } from "../projections/overview/situation.js";
import { statusOf, statusText } from "../projections/overview/status.js";
import { eventMarkdown } from "../projections/overview/timeline.js";

// Few names, so that events meet: commits of unknown phases, second starts, cycles, work after the finish.
const one = (...values) => fc.constantFrom(...values);
const few = (item) => fc.array(item, { maxLength: 3 });
const text = fc.string({ unit: "grapheme", maxLength: 8 }).map((rest) => `t${rest}`);
const [workflow, worktree, phase] = [one("w1", "w2"), one("t1", "t2"), one("a", "b", "__proto__")];
const [check, content, outcome] = [
  one("test", "constructor"),
  one("f1", "f2"),
  one("passed", "failed", "timed_out"),
];
const tree = fc.option(fc.record({ fingerprint: content, listing: text }));
const paths = fc.record({ paths: few(text), count: fc.nat(5) });
const rules = { dependsOn: few(phase), checks: few(check) };
const details = { title: text, description: text, acceptance: few(text), files: few(text) };
const message = { files: few(text), risks: few(text), attention: one("note", "review") };
const result = { outcome, exitCode: fc.nat(2), durationMs: fc.nat() };
const finding = fc.record({
  name: check,
  standing: one("fresh", "stale", "missing"),
  receipt: fc.option(fc.record({ id: text, ...result })),
});
const closing = {
  verdict: one("verified", "overridden"),
  findings: few(finding),
  commands: few(few(text)),
  claims: few(fc.record({ status: one("passed"), text })),
  summary: text,
  why: fc.option(text),
  override: fc.option(text),
  risks: few(text),
  changed: paths,
  tree,
};

const FIELDS = {
  "workflow.started": {
    ...{ workflow, worktree, tree, goal: text, branch: fc.option(text), folder: text, checks: few(check) },
    ...{ phases: few(fc.record({ id: phase, ...rules })), details: few(fc.record(details)) },
  },
  "workflow.finished": { workflow, ...closing, next: fc.option(text), uncommitted: paths },
  "workflow.abandoned": { workflow, reason: text },
  "phase.added": { workflow, phase, ...rules, ...details },
  "phase.started": { workflow, phase, tree },
  "phase.committed": { workflow, phase, ...closing },
  "phase.blocked": { workflow, phase, reason: text },
  "phase.skipped": { workflow, phase, reason: text },
  "phase.reopened": { workflow, phase, reason: text },
  "check.ran": {
    ...{ name: check, workflow: fc.option(workflow), worktree, ...result, before: content, after: content },
    ...{
      command: few(text),
      folder: text,
      output: fc.record({ blob: text, bytes: fc.nat(), isCut: fc.boolean() }),
    },
  },
  "note.added": { text, workflow: fc.option(workflow, { nil: undefined }), ...message },
  "handoff.recorded": {
    workflow: fc.option(workflow),
    worktree,
    tree,
    summary: text,
    next: text,
    ...message,
  },
};

const anyEvent = fc.oneof(
  ...Object.keys(FIELDS).map((type) => fc.record({ type: one(type), data: fc.record(FIELDS[type]) })),
);
const history = fc.array(anyEvent, { maxLength: 40, size: "max" }).map((events) =>
  events.map((event, index) => ({
    id: String(1000 + index),
    v: 1,
    at: "2027-01-02T10:00:00.000Z",
    actor: "a",
    ...event,
  })),
);

function deepFreeze(value) {
  if (typeof value === "object" && value !== null && !Object.isFrozen(value))
    Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

const frozen = (projection) => ({
  ...projection,
  evolve: (state, event) => projection.evolve(deepFreeze(state), deepFreeze(event)),
});

test("folds and views take any sequence of valid events without throwing or mutating", () => {
  const property = fc.property(history, fc.integer({ min: 1, max: 600 }), (events, budget) => {
    for (const event of events) {
      expect(
        BUILT_IN_EVENTS.find(({ type }) => type === event.type).validate(event.data).issues,
      ).toBeUndefined();
      expect(eventMarkdown(event)).not.toContain("\n");
    }
    const states = Object.fromEntries(
      Object.entries(OVERVIEW_VIEWS).map(([name, projection]) => [name, fold(frozen(projection), events)]),
    );
    for (const id of ["w1", "w2"].filter((name) => states.workflows.get(name))) {
      const situation = situationOf(states, { worktree: "t1", workflow: id });
      const status = statusOf(situation, [], "f1");
      const brief = briefOf(situation, status, { changes: null, failures: new Map() }, budget);
      const blocked = situation.workflow.phases.filter((candidate) => candidate.status === "blocked");
      expect(states.roster.open.some((entry) => entry.id === id)).toBe(situation.workflow.status === "open");
      expect(statusText(status).split("\n").at(-1)).toMatch(/^Next: /);
      expect(brief.tokens <= budget || brief.text.includes("Over budget")).toBe(true);
      expect(/## Blocked\n((?:- .*\n)+)/.exec(brief.text)?.[1].split("\n").length ?? 1).toBe(
        blocked.length + 1,
      );
      expect(
        reportMarkdown(reportOf(situation.workflow, states.trails.get(id) ?? EMPTY_TRAIL)).match(/^## /gm),
      ).toHaveLength(7);
    }
  });
  fc.assert(property, { numRuns: 400 });
});

test("any text is a plan with usable phases, or is refused as one", () => {
  const lead = one(
    "",
    "# ",
    "## ",
    "### ",
    "- ",
    "  - ",
    "1. ",
    "- [x] ",
    "> ",
    "**",
    "| ",
    "```",
    "{",
    "[",
    "\t",
  );
  const body = one(
    "",
    "Phase 1: A",
    "Phase 2",
    "Steps",
    "Steps:",
    "Files:",
    "Depends on: 1",
    "Checks: a",
    "Goal: g",
    "**",
    "B**",
    "---",
    '"',
    "`",
    ":",
    "🔨",
  );
  const source = fc
    .array(
      fc.tuple(lead, body).map((parts) => parts.join("")),
      { maxLength: 12 },
    )
    .map((lines) => lines.join("\n"));
  const property = fc.property(source, (markdown) => {
    try {
      const { phases } = readPlan(markdown);
      expect(new Set(phases.map(({ id }) => id)).size).toBe(phases.length);
      for (const { title, acceptance, files } of phases)
        for (const field of [title, ...acceptance, ...files]) expect(field).toMatch(/\S/);
    } catch (error) {
      if (!(error instanceof CairnError && error.code === "INVALID_PLAN")) throw error;
    }
  });
  fc.assert(property, { numRuns: 3000 });
});
