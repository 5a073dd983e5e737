import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.js";
import { refund, story, troubles } from "./story.js";
import { lacksChromium, region, served, shows, tab, typed, visit } from "./support.js";

const TABS = ["Now", "Workflows", "Sessions", "Tasks", "Memory", "Graph", "History", "Integrity"];
const nodesOn = (page) =>
  page
    .locator(".drawing")
    .evaluate(({ _cyreg: { cy } }) =>
      Object.fromEntries(
        cy
          .nodes()
          .map((node) => [
            node.id(),
            { ...node.position(), classes: node.classes(), label: node.data("label") },
          ]),
      ),
    );

describe.skipIf(lacksChromium)("overseeing two worktrees and a runtime", () => {
  let { project, claude, repair, codex, workflow } = {};
  beforeAll(async () => {
    ({ project, claude, repair } = await story());
    ({ codex, workflow } = await troubles(project));
    await refund(project);
    await codex.decision.ask({ question: "May I buy a Redis?", blocking: true, expires: "1s" });
    await codex.decision.ask({ question: "Which limit?", options: ["-1", "it's $HOME", "two\nlines"] });
    const erased = [
      await codex.memory.propose({ text: "Private" }),
      await codex.decision.record({ title: "Secret", reason: "None" }),
    ];
    for (const { id } of erased) await codex.erase({ id, reason: "Private" });
    const source = await codex.note({ text: "A wrong measurement" });
    await codex.memory.propose({ text: "The tracker answers within 5 ms", sources: [source.id] });
    await codex.memory.retract({ id: source.id, reason: "Wrong host" });
    const [older] = (await codex.decision.list()).decisions;
    await codex.decision.supersede({
      id: older.id,
      title: "Scopes move to the gateway",
      reason: "One place",
      constraints: ["No stdio"],
    });
    await setTimeout(1000);
  });
  afterAll(() => Promise.all([claude.close(), codex.close()]));
  const view = async (hash = "") => visit(`${(await served({ cwd: project.root })).url}#${hash}`);

  test("it opens on what needs a person, and every command that it offers works", async () => {
    const { page } = await view();
    for (const [card, ...texts] of [
      [
        "Questions",
        "It expired unanswered, and still blocks",
        "Rate-limit the tracker calls",
        "Should a refused call",
      ],
      ["Blocked phases", "It needs a Redis password"],
      ["Stuck agents", "npm install ioredis", "Step send mail", "There is no staging tracker"],
      ["Weakened or overridden gates", "The staging tracker is down"],
      ["To review", "The limit is 30 a minute"],
      ["Proposals", "Replaces: Scopes are checked in the tool", "No stdio", "was retracted"],
      ["Assigned tasks", "password · for owner · role operator"],
      ["Open workflows", "test failed"],
    ])
      for (const text of texts) await shows(region(page, card), text);
    await expect.poll(() => page.title()).toBe(`${basename(project.root)} · Cairn`);

    const commands = [];
    for (const offer of await page.locator(".offers button").all()) {
      await offer.click();
      commands.push(await page.locator(".command code").innerText());
      await offer.click();
    }
    expect(commands).toHaveLength(24);
    await page.getByRole("link", { name: "Rate-limit the tracker calls" }).first().click();
    commands.push(await region(page, "Next action").locator("code").innerText());
    await tab(page, "Integrity");
    commands.push(await region(page, "Chains").locator(".command code").innerText());
    // Each settles what the others are about, so each gets a ledger of its own.
    for (const command of commands) {
      const dir = join(scratchFolder(), "ledger");
      cpSync(project.ledger, dir, { recursive: true });
      expect(typed(command, project.root, { CAIRN_DIR: dir })).toMatchObject({ command, status: 0 });
    }
    const erased = (await codex.decision.list()).decisions.find(({ isErased }) => isErased);
    await expect(claude.decision.approve({ id: erased.id })).rejects.toThrow("was erased");
  }, 180_000);

  test("a workflow is judged in its own worktree, and its checks say why they failed", async () => {
    const { page } = await view("tab=workflows");
    for (const standing of ["fresh", "stale", "failed"])
      await region(page, "Evidence").locator(".badge", { hasText: standing }).waitFor();
    await page.getByRole("button", { name: "Guard create_issue" }).click();
    await shows(page.getByRole("dialog"), "types failed with exit 2");
    await page.keyboard.press("Escape");
    const runs = region(page, "Checks over time").getByRole("button");
    await expect.poll(async () => (await runs.allInnerTexts()).join("")).toBe("✓✓✕✓✓✕");
    await runs.last().click();
    await page.reload();
    const output = page.getByRole("dialog").locator("pre").first();
    await expect
      .poll(() => output.innerText())
      .toMatch(/^Checked file 12\n.*\nsrc\/routes.ts: Type 'string' is not a number$/s);
    await page.getByRole("button", { name: "Show 11 earlier lines" }).click();
    await shows(output, "Checked file 1\n");
    await page.keyboard.press("Escape");

    await page.getByRole("link", { name: "Rate-limit" }).click();
    await page.reload();
    expect(page.url()).toContain(`workflow=${workflow}`);
    await shows(region(page, "Evidence"), "test failed with exit 1");
    await shows(
      region(page, "Evidence"),
      "refuses a caller without the scope (scripts/scope.test.mjs): the call went through",
    );
  });

  test("a session reads as a story, and a runtime's as a timeline", async () => {
    const { page } = await view("tab=sessions&actor=claude");
    await shows(region(page, "Story"), "Asked");
    expect(await region(page, "Sessions").getByRole("link").count()).toBe(1);
    expect(await region(page, "Session").innerText()).toMatch(
      /starting with create_issue.*48,210\s+tokens in.*src\/scopes.ts.*Its last answer\s+The scope is checked/s,
    );
    expect(await region(page, "Story").innerText()).toMatch(
      /Asked.*Planned.*Guard create_issue.*Check the scope.*Edited\s+src\/create-issue.ts.*test failed.*the call went through.*Edited.*test passed.*Answered/s,
    );
    await region(page, "Story").locator(".scene.bad summary").first().click();
    await shows(region(page, "Story").locator("pre"), "# fail 1");

    await page.getByLabel("Agent").selectOption("shop");
    await shows(page, "Its run ended");
    const lanes = await region(page, "Steps").locator(".lane").allInnerTexts();
    expect(lanes).toEqual(
      [
        /^charge\s+completed\s+Attempt 1: The bank is busy.*Before retry 1.*Attempt 2.*Before retry 2.*Attempt 3/s,
        /^cool off\s+completed.*Wait: Until a recorded time/s,
        /^refund\s+completed\s+Wait: For approval: May I refund\?.*Attempt 1/s,
        /^send mail\s+unknown\s+Attempt 1 · outcome unknown/,
        /^close the account\s+waiting\s+Wait: For approval.*not over/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  });

  test("one box searches the record and the graph", async () => {
    const { page } = await view();
    await shows(page, "need a person");
    await page.keyboard.press("/");
    await page.keyboard.type("Create_issue");
    await shows(region(page, "In the work log"), "posts with the tracker's admin token");
    await shows(region(page, "In agents' activity"), "starting with create_issue");
    await region(page, "In the code graph").getByRole("link", { name: "tool:create_issue" }).click();
    await shows(region(page, "writes"), "external:issues.example");
    await page.goBack();
    await page.getByRole("searchbox").fill("went through");
    await region(page, "In the work log")
      .locator("li", { hasText: "Matches: the call went" })
      .first()
      .getByRole("button")
      .click();
    await shows(page.getByRole("dialog").locator("pre"), "# fail 1");
  });

  test("the slider moves every panel, nodes keep their places, and each panel fits a phone", async () => {
    const { url, ask } = await served({ cwd: project.root });
    const { page, seen } = await visit(`${url}#tab=workflows`);
    await page.getByRole("button", { name: "Map the tools" }).press("Enter");
    await shows(page.getByRole("dialog"), "check.ran");
    await page.getByRole("button", { name: "View as of this" }).first().click();
    await shows(page, "Event 5 of");
    await shows(region(page, "Evidence"), "test has not run");
    await page.getByLabel("Time", { exact: true }).press("ArrowLeft");
    await shows(region(page, "Next action"), "Start phase survey");
    await page.getByRole("tab", { name: "Workflows" }).press("ArrowLeft");
    await shows(page, "Nothing needs a person");
    await tab(page, "Memory");
    await shows(page, "Nothing is remembered yet");
    await page.getByLabel("Time", { exact: true }).press("End");
    await shows(page, "from 1 source");

    const { total } = await ask("moment");
    await tab(page, "Graph");
    await shows(region(page, "Last changes"), "endpoint:GET:/health");
    const before = await nodesOn(page);
    expect(before["endpoint:GET:/health"]).toMatchObject({ label: "GET\n/health", classes: ["added"] });
    await page.getByRole("button", { name: /without validating/ }).click();
    await shows(page, "cairn graph verify input-validation");
    await expect
      .poll(async () => (await nodesOn(page))["tool:create_issue"].classes)
      .toEqual(["flagged", "centre"]);
    await page.getByRole("button", { name: "Back", exact: true }).click();
    await tab(page, "Tasks");
    await repair();
    await tab(page, "Graph");
    await shows(region(page, "Last changes"), "schema:NewIssue");
    const after = await nodesOn(page);
    expect(after["schema:NewIssue"].classes).toContain("added");
    for (const id of ["tool:create_issue", "env:REGION"])
      expect(after[id]).toMatchObject({ x: before[id].x, y: before[id].y });
    await page.getByLabel("Time", { exact: true }).fill(String(total));
    await expect.poll(async () => Object.keys(await nodesOn(page))).not.toContain("schema:NewIssue");

    await page.setViewportSize({ width: 340, height: 700 });
    for (const name of TABS) {
      await tab(page, name);
      await page.locator(".card").first().waitFor();
      expect([name, await page.evaluate("document.documentElement.scrollWidth")]).toEqual([name, 340]);
    }
    expect(seen.errors).toEqual([]);
    expect(seen.requests.filter((address) => !address.startsWith(new URL(url).origin))).toEqual([]);
  });
});
