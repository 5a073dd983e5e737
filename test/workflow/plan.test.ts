import { describe, expect, test } from "vitest";
import { readPlan } from "../../projections/index.js";

const titles = (source) => readPlan(source).phases.map(({ title }) => title);

function errorOf(source) {
  try {
    return readPlan(source);
  } catch ({ code, message, hint }) {
    return `${code} ${message} ${hint}`;
  }
}

const FULL = `---
owner: platform
---
# Add login

**Goal:** Let people sign in
Checks: lint

Some prose, with a list:
- background one
- background two

## Phase 0: Design
Decide on the flow.
- Flow is agreed
  - with the team
**Files:** \`docs/flow.md\`, \`src/**/*.ts\`

## Phase 1 — Build {#make}
Depends on: Phase 0
Checks: test, type:check

### Files to modify
- \`src/form.ts\` - the form
- src/api.ts (new)

### Acceptance criteria
- [ ] The form submits

\`\`\`md
## Phase 9: Not a phase
\`\`\`

## Risks
- Sessions may leak
`;

describe("Markdown", () => {
  test("a full plan", () => {
    expect(readPlan(FULL)).toEqual({
      format: "markdown",
      rules: `${FULL.slice(0, FULL.indexOf("## Phase 0")).replace("---\n#", "---\n\n#")}## Risks\n- Sessions may leak`,
      goal: "Let people sign in",
      checks: ["lint"],
      warnings: ["Sections that were not read as phases: Risks."],
      phases: [
        {
          id: "design",
          key: "design",
          title: "Design",
          description: FULL.slice(FULL.indexOf("Decide"), FULL.indexOf("\n\n## Phase 1")),
          isDone: false,
          outsideDependencies: [],
          acceptance: ["Flow is agreed", "with the team"],
          files: ["docs/flow.md", "src/**/*.ts"],
          dependsOn: [],
          checks: [],
        },
        {
          id: "make",
          key: "make",
          title: "Build",
          description: FULL.slice(FULL.indexOf("## Phase 1"), FULL.indexOf("\n\n## Risks")),
          isDone: false,
          outsideDependencies: [],
          acceptance: ["The form submits"],
          files: ["src/form.ts", "src/api.ts"],
          dependsOn: ["design"],
          checks: ["test", "type:check"],
        },
      ],
    });
  });

  test.each([
    ["a byte order mark and CRLF", `\ufeff${FULL.replaceAll("\n", "\r\n")}`],
    ["colour codes", FULL.replace("## Phase 0: Design", "\u001b[32m$&\u001b[0m")],
    ["CR alone", FULL.replaceAll("\n", "\r")],
    ["trailing spaces", FULL.replaceAll("\n", "  \n")],
    ["blank lines around it", `\n\n${FULL}\n\n`],
    ["a fence around it", `\`\`\`\`markdown\n${FULL}\`\`\`\`\n`],
  ])("the same plan with %s", (_, source) => {
    expect(readPlan(source)).toEqual(readPlan(FULL));
  });

  test.each([
    ["other bullets", FULL.replace(/^- /gm, "• ")],
    ["field names in capitals", FULL.replace(/Checks|Depends on|Files|Phase/g, (word) => word.toUpperCase())],
    ["full-width colons", FULL.replace(/(Checks|Depends on): /g, "$1：")],
  ])("the same phases with %s", (_, source) => {
    const fields = (text) => readPlan(text).phases.map(({ description: _, ...rest }) => rest);
    expect(fields(source)).toEqual(fields(FULL));
  });

  test.each([
    ["bullets", "- Build\n- Test"],
    ["numbers under a title and prose", "# Plan\n\nWe will do this.\n\n1. Build\n   - detail\n2) Test"],
    ["a checklist", "# TODO\n- [ ] Build\n- [x] Test"],
    ["bare boxes", "[ ] Build\n[ ] Test"],
    ["headings with bullets", "# Login\n## Build\n- a\n- b\n## Test\n- c"],
    ["headings among context", "# T\n## Overview\n- x\n## Build\n- a\n## Test\n## Open questions\n- y"],
    ["numbered headings", "## Context\ntext\n## 1. Build\n1. a\n## 2. Test\n## Appendix B\ntext"],
    ["top-level headings", "# Build\n- a\n# Test\n- b"],
    ["underlined headings", "Title\n=====\nBuild\n-----\n- a\n\nTest\n----\n- b"],
    [
      "a list under Steps",
      "# T\n## Context\n- x\n## Steps\n1. Build\n2. Test\n## Files\n- a.ts\n## Verification\n1. run",
    ],
    ["a list after a Phases line", "Goal: g\nStatus: draft\n\nPhases:\n- Build\n- Test\n\nNotes:\n- n"],
    [
      "headings under a plan section",
      "# T\n## Why\nx\n## Implementation Plan\n### Build\n- a\n### Test\n- b\n## Later\nx",
    ],
    ["sections that each have tasks", "## Build\n### Tasks\n- a\n## Test\n### Tasks\n- b"],
    ["sections that each have a lead-in", "## Build\nSteps:\n- a\n## Test\nSteps:\n- b"],
    ["bold lines", "Here is the plan.\n\n**Phase 1: Build**\n- a\n**Phase 2: Test**\n- b"],
    ["plain labelled lines", "Step 1: Build\n- a\nStep 2: Test\n- b"],
    ["bold lead words", "1. **Build**: the form\n2. **Test** — all of it"],
    ["bold labels in a list", "- **Phase 1:** Build\n- **Phase 2:** Test"],
    ["emoji", "## 🔨 Phase 1: Build\n## ✅ Phase 2: Test"],
    ["unindented bullets under numbers", "1. Build\n- a\n- b\n2. Test\n- c"],
    ["background bullets before the numbers", "We know:\n- x\n- y\n\nSo we will:\n1. Build\n2. Test"],
    ["a list under one heading", "## Login rework\n- Build\n- Test"],
    [
      "a summary before the headings",
      "## Summary\n1. Phase 1: a\n2. Phase 2: b\n## Phase 1: Build\n## Phase 2: Test",
    ],
    ["fields as bullets", "- Goal: g\n- Status: draft\n- Build\n- Test"],
    ["a table", "| # | Task | Files |\n|---|---|---|\n| 1 | Build | a.ts |\n| 2 | Test | |"],
    ["a title that is a phase label", "# Phase 3: Login\n## Step 1: Build\n## Step 2: Test"],
    ["a title that begins with Task", "# Task 12: Login\n\n1. Build\n2. Test"],
    ["groups of numbered steps", "# T\n## Backend\n### Step 1: Build\n## Frontend\n### Step 2: Test"],
  ])("finds the phases in %s", (_, source) => {
    expect(titles(source)).toEqual(["Build", "Test"]);
  });

  test("a phase may have the name of a field or a section", () => {
    expect(titles("## Build\n- a\n## Verify\n- b")).toEqual(["Build", "Verify"]);
    expect(titles("## Design\n- a\n## Implementation\n- b\n## Testing\n- c")).toEqual([
      "Design",
      "Implementation",
      "Testing",
    ]);
    expect(titles("1. Requirements\n2. Verify")).toEqual(["Requirements", "Verify"]);
    expect(titles("## 1. Requirements\n- a\n## 2. Plan\n- b\n## 3. Build\n- c")).toEqual([
      "Requirements",
      "Plan",
      "Build",
    ]);
  });

  test("items have fields, wrap, and depend on each other by number", () => {
    const { phases } = readPlan(
      "1. Build the\n   form\n   Files: a.ts, b.ts\n2. Test (depends on 1)\n   - Checks: all pages load\n   - Requires: Node 20",
    );
    expect(phases).toMatchObject([
      { id: "build-the-form", files: ["a.ts", "b.ts"] },
      {
        id: "test",
        dependsOn: ["build-the-form"],
        checks: [],
        acceptance: ["all pages load"],
        description: expect.stringContaining("Node 20"),
      },
    ]);
  });

  test("one labelled phase keeps its bullets as criteria", () => {
    expect(readPlan("## Phases\n### Phase 1: Build\n- a\n- b").phases).toMatchObject([
      { id: "build", acceptance: ["a", "b"] },
    ]);
  });

  test("a tick is reported, since it closes nothing", () => {
    expect(readPlan("- [x] Build\n- [ ] Test").warnings).toEqual([expect.stringContaining("ticks 1 phase")]);
  });
});

describe("JSON", () => {
  test.each([
    [["Build", "Test"]],
    [{ phases: [{ title: "Build" }, { name: "Test" }] }],
    [{ steps: [{ action: "Build" }, { goal: "Test" }] }],
    [{ Tasks: ["Build", "Test"] }],
    [{ plan: { items: ["Build", "Test"] } }],
    [{ plan: ["Build", "Test"] }],
    ['// a comment\n{"phases": ["Build", "Test",],}'],
    ['```json\n["Build", "Test"]\n```'],
  ])("finds the phases in %j", (source) => {
    expect(titles(source)).toEqual(["Build", "Test"]);
  });

  test("each field has its other names", () => {
    const second = {
      key: "B b",
      name: "B",
      query: "q",
      done_when: "works",
      files_touched: "a, b",
      depends_on: [1],
      gates: ["Lint"],
      tasks: [{ title: "t" }],
    };
    expect(readPlan({ goal: "g", steps: [{ phase_id: 1, title: "A" }, second] })).toMatchObject({
      goal: "g",
      phases: [
        { id: "1" },
        {
          id: "b-b",
          description: "q\n\ntasks:\n  - title: t",
          acceptance: ["works", "t"],
          files: ["a", "b"],
          dependsOn: ["1"],
          checks: ["lint"],
        },
      ],
    });
  });

  test("ids are short, unique and in any script", () => {
    const ids = readPlan([
      "Tidy up!",
      "tidy up",
      "Tidy up",
      "设计 API",
      "!!!",
      "x".repeat(99),
      "x".repeat(99),
    ]).phases.map(({ id }) => id);
    expect(ids).toEqual([
      "tidy-up",
      "tidy-up-2",
      "tidy-up-3",
      "设计-api",
      "phase",
      "x".repeat(64),
      `${"x".repeat(58)}-2`,
    ]);
  });
});

test.each([
  [" \n", /^INVALID_PLAN The plan is empty/],
  ['{\n"phases": [\n"a" "b"]}', /^INVALID_PLAN .* line 3, column 5: comma expected/],
  [{ phase: ["a"] }, /no list of phases/],
  [[{ title: "a" }, { files: [] }], /no title at phases\[1\]/],
  [[{ title: {} }], /needs text at phases\[0\]\.title/],
  [[7], /neither text nor an object at phases\[0\]/],
  [[{ id: "build" }, { id: "test", dependsOn: ["biuld"] }], /"biuld".*Did you mean "build"/],
  ["## Phase 1: A\nDepends on: Phase 7", /"Phase 7", which is not one of its phases/],
  [
    [
      { id: "z", dependsOn: "a" },
      { id: "a", dependsOn: "b" },
      { id: "b", dependsOn: "c" },
      { id: "c", dependsOn: "a" },
    ],
    /cycle: a → b → c → a/,
  ],
  ["- a\n".repeat(1001), /^TOO_LARGE/],
  [`- a${"\nb".repeat(20_000)}`, /^TOO_LARGE .* lines/],
  ["x".repeat(600_000), /^TOO_LARGE/],
  [`${"> ".repeat(5000)}x`, /nested too deeply/],
  [`${"- ".repeat(5000)}x`, /nested too deeply/],
  [`{"phases":${"[".repeat(100_000)}`, /nested too deeply/],
])("a broken plan is refused with its cause, case %#", (source, message) => {
  expect(errorOf(source)).toMatch(message);
});

test("an id holds when something is written after it", () => {
  expect(readPlan("## Phase 1: Build {#make} ✅").phases).toMatchObject([{ id: "make", title: "Build ✅" }]);
});
