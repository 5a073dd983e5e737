import fc from "fast-check";
import { expect, test } from "vitest";
import { BUILT_IN_PROJECTIONS } from "../generated/projections.js";
import { BUILT_IN_EVENTS, builtInNamed } from "../projections/catalog.js";
import { EMPTY_TRAIL } from "../projections/handoff/state.js";
import { CairnError, fold, readPlan } from "../projections/index.js";
import { decodeEvent } from "../projections/kernel/event.js";
import { reportOf } from "../projections/lifecycle/report.js";
import { reportMarkdown } from "../projections/lifecycle/report-markdown.js";
import { eventMarkdown } from "../projections/log/timeline.js";
import { briefOf } from "../projections/overview/brief.js";
import { OVERVIEW_VIEWS, situationOf } from "../projections/overview/situation.js";
import { statusOf, statusText } from "../projections/overview/status.js";
import { arbitraryHistory, checkLaws } from "../src/sdk/testing.js";

const one = (...values) => fc.constantFrom(...values);

/** As it reads once its words are gone. */
function erased(event) {
  const definition = builtInNamed(event.type);
  const data = Object.fromEntries(
    Object.entries(event.data).filter(([name]) => definition.facts.includes(name)),
  );
  return decodeEvent(definition, { ...event, data, erased: true });
}

const partlyErased = (definitions) =>
  fc
    .tuple(arbitraryHistory(definitions, { maxLength: 40 }), fc.nat(8))
    .map(([events, every]) => events.map((event, index) => (index % every === 1 ? erased(event) : event)));

const overviewEvents = Object.values(OVERVIEW_VIEWS).flatMap(({ events }) => [...events.values()]);
const history = partlyErased([...new Set(overviewEvents)]);

test.each(BUILT_IN_PROJECTIONS)("$name keeps the laws, with erased events too", (projection) => {
  checkLaws(projection, {
    histories: partlyErased([...projection.events.values()]),
    runs: 40,
    seed: fc.readConfigureGlobal().seed,
  });
});

test.each(BUILT_IN_EVENTS)("$type takes one line, and can be read once it is erased", (definition) => {
  for (const event of fc.sample(arbitraryHistory([definition], { maxLength: 3 }), 10).flat()) {
    expect(eventMarkdown(event)).not.toContain("\n");
    expect(eventMarkdown(erased(event))).toContain("erased");
  }
});

test("the overviews take any sequence of valid events", () => {
  const property = fc.property(history, fc.integer({ min: 1, max: 600 }), (events, budget) => {
    const states = Object.fromEntries(
      Object.entries(OVERVIEW_VIEWS).map(([name, projection]) => [name, fold(projection, events)]),
    );
    for (const id of ["a", "b"].filter((name) => states.workflows.get(name))) {
      const situation = situationOf(states, { worktree: "a", branch: "a", origins: () => [], workflow: id });
      const status = statusOf(situation, { receipts: situation.receipts, named: [], fingerprint: "a" });
      const brief = briefOf(situation, status, { changes: null, failures: new Map(), git: null }, budget);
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
