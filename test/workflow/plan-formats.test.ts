import { describe, expect, test } from "vitest";
import { readPlan } from "../../projections/index.js";

const titles = (source) => readPlan(source).phases.map(({ title }) => title);

describe("structure", () => {
  test.each([
    ["阶段 1：接口", "阶段 2：界面"],
    ["第十阶段：接口", "第十一阶段：界面"],
    ["第 1 天：接口", "第 2 天：界面"],
    ["Этап 1. Схема", "Этап 2. Форма"],
    ["1-й этап: схема", "2-й этап: форма"],
    ["フェーズ２：画面", "フェーズ１：土台"],
    ["1단계: 설계", "2단계: 구현"],
    ["Fase A: Base", "Fase B: Tela"],
    ["المرحلة 1: البناء", "المرحلة 2: الاختبار"],
  ])("%s and %s are phases, and the sections around them are rules", (first, second) => {
    const plan = readPlan(
      `# 导出\n## 背景\n- 甲\n## ${first}\n- a\n## ${second}\nDepends on: ${first}\n## Риски\n- б`,
    );
    expect(plan.phases.map(({ title }) => title)).toEqual([first, second]);
    expect(plan.phases[1].dependsOn).toEqual([plan.phases[0].id]);
    expect(plan.rules).toBe("# 导出\n## 背景\n- 甲\n\n## Риски\n- б");
  });

  test.each([
    [
      "behind section numbers",
      "## 1. 概要\n文\n## 2. 工程\n### 2.1 段階1: 甲\n### 2.2 段階2: 乙",
      ["段階1: 甲", "段階2: 乙"],
    ],
    ["in plain lines", "说明\n第一阶段：甲\n内容\n第二阶段：乙", ["第一阶段：甲", "第二阶段：乙"]],
    ["around inner runs", "## Этап 1\n### Шаг 1\n### Шаг 2\n## Этап 2\n### Шаг 3", ["Этап 1", "Этап 2"]],
    ["by their checkboxes", "## Цель\nтекст\n## Сервер\n- [ ] а\n## Клиент\n- [ ] б", ["Сервер", "Клиент"]],
  ])("phases are found %s", (_, source, expected) => {
    expect(titles(source).map((title) => title.replace(/^[\d.]+ /, ""))).toEqual(expected);
  });

  test.each([
    ["open alike", "## I. А\n**Цель:** а\n## II. Б\n**Цель:** б\n## III. Итоги\nтекст", ["I. А", "II. Б"]],
    ["name files", "## 背景\n文\n## 修改\n### 1. `a.cs`\n甲\n### 2. `b.cs`\n乙", ["`a.cs`", "`b.cs`"]],
    [
      "are changes",
      "## Finding\nIt fails.\n## Remediation\n1. Rename it\n2. Rerun it",
      ["Rename it", "Rerun it"],
    ],
  ])("numbered parts that %s are phases, with a doubt", (_, source, expected) => {
    expect(titles(source)).toEqual(expected);
    expect(readPlan(source).warnings[0]).toMatch(/^The numbered/);
  });

  test("a phase holds its checkpoint, and not the dependencies between its tasks", () => {
    const { phases, rules } = readPlan(
      "## Phase 1: A\n### Task 1: a\n### Task 2: b\n## Checkpoint\n- [ ] It builds\n## Phase 2: B\n### Task 3: c\nDepends on: Task 2",
    );
    expect(phases).toMatchObject([{ acceptance: expect.arrayContaining(["It builds"]) }, { dependsOn: [] }]);
    expect(rules).toBe("");
  });

  test("open work outside finished phases is pointed out", () => {
    const { warnings } = readPlan("## Fase 1\n- [x] a\n## Fase 2\n- [x] b\n## Mejoras\n- [ ] c");
    expect(warnings[0]).toContain("open checkboxes are outside");
  });

  test("two groups of steps may share a title", () => {
    const group = (name) => `## ${name}\n### Step 1: ${name}\n### Step 2: Test\n`;
    expect(titles(group("API") + group("Page"))).toEqual(["API", "Test", "Page", "Test"]);
  });

  test("a second numbered run is named", () => {
    const plan = readPlan("## Вариант 1\nа\n## Вариант 2\nб\n## Этап 1\n- [ ] в\n## Этап 2\n- [ ] г");
    expect(plan.phases.map(({ id }) => id)).toEqual(["этап-1", "этап-2"]);
    expect(plan.warnings[0]).toContain('left: "Вариант 1"');
  });

  test.each([
    "Just do it well.",
    "# Clock\n\n## Root cause\n\nThe offset is fixed.\n\n## The fix\n\nUse zones.",
    "# 导出\n## 背景\n- 甲\n## 风险\n- 乙",
    "## 一、背景\n甲\n## 二、架构\n乙",
    "## What happens\nIt stops.\n## To reproduce\n1. Open it\n2. Wait",
    `${"It is slow on these machines. ".repeat(8)}See:\n- Linux\n- macOS`,
    "## HTTP 404\nGone.\n## HTTP 500\nBroken.",
  ])("%j is one phase, with a warning", (source) => {
    expect(readPlan(source)).toMatchObject({
      phases: [{ description: source }],
      warnings: [expect.stringContaining("the whole plan is one phase")],
    });
  });

  test("tables, code and sub-lists stay as written", () => {
    const body = "| a | b |\n|---|---|\n| 1 | 2 |\n\n```ts\n  go();\n```\n\n1. x\n   - y";
    const links = "[a]: /one\n[a]: /two\n[a]: /three";
    expect(readPlan(`${links}\n## Step 1: A\n\n${body}\n\n## Step 2: B\nlast`)).toMatchObject({
      rules: links,
      phases: [{ description: body }, { description: "last" }],
    });
    expect(readPlan("Do:\n\n1. A\n   ```\n   x\n   ```\n\n2. **B**: why\n\nNever push.")).toMatchObject({
      rules: "Do:\n\nNever push.",
      phases: [{ description: "   ```\n   x\n   ```" }, { description: "2. **B**: why" }],
    });
  });

  test("a goal that leads into a list keeps it", () => {
    expect(readPlan("## Goal\nExport as:\n- CSV\n- PDF\n\nMore.\n## Phase 1: A").goal).toBe(
      "Export as: CSV, PDF",
    );
  });
});

describe("files of other tools", () => {
  test("Cursor", () => {
    const todos =
      "todos:\n  - id: utc\n    content: Server: store UTC\n    status: completed\n  - id: zone\n    content: Add a zone\n    dependencies: [utc]\n";
    expect(readPlan(`---\nname: Clock\n${todos}---\n## Cause\nAn offset.`)).toMatchObject({
      format: "cursor",
      goal: "Clock",
      rules: "---\nname: Clock\n---\n\n## Cause\nAn offset.",
      phases: [
        { id: "utc", title: "Server: store UTC", isDone: true },
        { dependsOn: ["utc"], isDone: false },
      ],
    });
    expect(titles("---\ntodos: []\n---\n1. A\n2. B")).toEqual(["A", "B"]);
    expect(() => readPlan("---\ntodos: [a\n---\n")).toThrow(/not valid YAML/);
  });

  test("an ExecPlan keeps its ids when an item is ticked", () => {
    const plan = (mark) =>
      `# T\n## Purpose\nx\n## Progress\n- ${mark} Write it\n- [ ] Ship it\n## Decision Log\n- y\n`;
    for (const [mark, isDone] of [
      ["[ ]", false],
      ["[x] (2026-03-01 10:00Z)", true],
    ])
      expect(readPlan(plan(mark))).toMatchObject({
        format: "execplan",
        phases: [{ id: "write-it", isDone }, { id: "ship-it" }],
      });
    expect(titles(`${plan("[ ]")}## Plan of Work\n### Milestone 1: A\n### Milestone 2: B`)).toEqual([
      "A",
      "B",
    ]);
  });

  test("an issue with no body, with trailing spaces, or with its tasks beside its criteria", () => {
    expect(titles({ title: "Fix it", body: null })).toEqual(["Fix it"]);
    const body = "**Critérios:**\n- Passa\n- Roda\n\n**Tarefas:**\n- Escrever\n- Rodar";
    expect(readPlan(`title:\tTestes  \nlabels:  \n--  \n${body}`)).toMatchObject({
      goal: "Testes",
      phases: [{ title: "Escrever" }, { title: "Rodar" }],
    });
  });

  test("JSON Lines with a comment, and a roadmap whose phases are only a checklist", () => {
    expect(titles('// Exported\n{"title":"A"}\n{"title":"B"}')).toEqual(["A", "B"]);
    expect(titles("## Milestones\n- v1.0\n## Phases\n- [ ] Phase 1: A\n- [ ] Phase 2: B")).toEqual([
      "A",
      "B",
    ]);
  });

  test("a GSD plan", () => {
    const task =
      '<task type="auto">\n<name>Task 1: Save</name>\n<files>a.ts, b.ts</files>\n<action>\n1. if (a < b)\n</action>\n<done>It is on disk</done>\n</task>';
    expect(
      readPlan(`<objective>\nKeep drafts.\n</objective>\n${task}\n<output>Notes</output>`),
    ).toMatchObject({
      format: "gsd-plan",
      goal: "Keep drafts.",
      rules: expect.stringMatching(/Keep drafts.*Notes/s),
      phases: [{ id: "save", description: task, files: ["a.ts", "b.ts"], acceptance: ["It is on disk"] }],
    });
  });

  test("a GSD roadmap", () => {
    const source =
      "## Phases\n- [x] **Phase 4: Accounts**\n- [ ] **Phase 5: Billing**\n## Phase Details\n### Phase 4: Accounts\n**Depends on**: Phase 3\n### Phase 5: Billing\n**Depends on**: Phase 4 (users, roles)\n**Success Criteria** (all):\n1. One charge";
    expect(readPlan(source)).toMatchObject({
      format: "gsd-roadmap",
      phases: [
        { isDone: true, dependsOn: [] },
        { isDone: false, dependsOn: ["accounts"], acceptance: ["One charge"] },
      ],
    });
  });

  test("task-master", () => {
    const first = {
      id: 1,
      title: "A",
      details: "How",
      subtasks: [{ id: 1, title: "Part", details: "Deep" }],
    };
    const tasks = [first, { id: 2, title: "B", dependencies: ["1.1", 9] }];
    const plan = readPlan({ master: { tasks, metadata: { description: "Main" } }, web: { tasks } });
    expect(plan.phases.map(({ id, dependsOn }) => [id, ...dependsOn])).toEqual([
      ["1"],
      ["2", "1"],
      ["web-1"],
      ["web-2", "web-1"],
    ]);
    expect(plan.phases[0]).toMatchObject({
      acceptance: ["Part"],
      description: expect.stringMatching(/How.*Deep/s),
    });
    expect(plan.rules).toContain("Main");
    expect(plan.warnings).toEqual([
      expect.stringContaining("master, web"),
      expect.stringContaining("9, web-9"),
    ]);
  });

  test("beads", () => {
    const link = (id, type) => ({ depends_on_id: id, type });
    const lines = [
      {
        id: "s-1",
        title: "Cart",
        status: "closed",
        design: "A table",
        dependencies: [link("s-2", "related")],
      },
      { id: "s-2", title: "Pay", dependencies: [link("s-1", "blocks")] },
      { id: "s-3", title: "Gone", status: "tombstone" },
    ].map((issue) => JSON.stringify(issue));
    expect(readPlan(lines.join("\r\n"))).toMatchObject({
      format: "beads",
      phases: [
        { isDone: true, dependsOn: [], description: expect.stringContaining("A table") },
        { dependsOn: ["s-1"] },
      ],
    });
    expect(() => readPlan(`${lines.join("\n")}\n{"id"`)).toThrow(/record on line 4/);
  });

  test("Backlog.md", () => {
    const task =
      "---\nid: TASK-7\ntitle: Sort\nstatus: To Do\n---\n## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [ ] #1 Newest first\n<!-- AC:END -->\n";
    expect(readPlan(task).phases).toMatchObject([
      { id: "task-7", title: "Sort", acceptance: ["Newest first"] },
    ]);
    const planned = readPlan(`${task}## Implementation Plan\n1. Index\n2. Query`);
    expect(planned).toMatchObject({
      phases: [{ id: "index" }, { id: "query" }],
      rules: expect.stringContaining("Newest"),
    });
  });

  test("an issue", () => {
    const url = "https://example.com/issues/1";
    expect(readPlan(JSON.stringify({ title: "It stops", body: "After an hour.", url }))).toMatchObject({
      format: "issue",
      rules: expect.stringContaining(url),
      phases: [{ title: "It stops", description: "After an hour." }],
    });
    expect(readPlan("title:\tIt stops\nstate:\tOPEN\n--\n- [ ] A\n- [ ] B")).toMatchObject({
      goal: "It stops",
      phases: [{ id: "a" }, { id: "b" }],
    });
  });
});
