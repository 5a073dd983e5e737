import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { open } from "../support/ledgers.js";
import { lacksPostgres, PASSWORD, startPostgres } from "../support/postgres.mjs";
import { Project, SWITCHABLE_CHECK, scratchFolder } from "../support/scratch.js";
import { asked, observe } from "./story.js";
import { lacksChromium, region, served, shows, tab, typed, viewing, visit } from "./support.js";

/** A finished workflow whose check went from red to green, an open question and a task. */
async function someWork() {
  const project = Project.repository({
    ...SWITCHABLE_CHECK,
    "verdict.txt": "fail",
    "main.ts": "console.log(process.env.REGION);",
  });
  const ledger = await open({ cwd: project.root, session: "one" });
  await observe(project, "tester", "one", asked("Please ship it"));
  await ledger.workflow.start({ goal: "Ship it" });
  await ledger.check({ name: "test" });
  project.write({ "verdict.txt": "pass" });
  await ledger.check({ name: "test" });
  await ledger.workflow.finish({ summary: "Shipped" });
  await ledger.graph.scan();
  await ledger.task.add({ title: "Announce it" });
  await ledger.memory.propose({ text: "Ships leave on Fridays" });
  await ledger.decision.ask({ question: "Ship more?", options: ["yes", "no"] });
  return { project, ledger };
}

async function expectEveryPanel(page) {
  await shows(region(page, "Questions"), "Ship more?");
  for (const [name, card, text] of [
    ["Workflows", "Evidence at its finish", "test passed"],
    ["Sessions", "Session", "It finished its workflow"],
    ["Tasks", "Pending", "Announce it"],
    ["Memory", "Memory", "Ships leave on Fridays"],
    ["Graph", "Code graph", "1 variable"],
    ["History", "Events, newest first", "Please ship it"],
    ["Integrity", "Verdict", "Every seal holds"],
  ]) {
    await tab(page, name);
    await shows(region(page, card), text);
  }
  await page.getByRole("searchbox").fill("region");
  await shows(region(page, "In the code graph"), "env:REGION");
  await tab(page, "Workflows");
  await page.getByRole("button", { name: /^test failed/ }).click();
  await shows(page.getByRole("dialog"), "the verdict is fail");
  await page.getByRole("button", { name: "View as of this" }).click();
  await shows(region(page, "Evidence"), "test failed with exit 1");
  await page.getByRole("button", { name: "Back to live" }).click();
  await tab(page, "Now");
  await shows(region(page, "Questions"), "Ship more?");
}

describe.skipIf(lacksChromium)("the viewer", () => {
  test.skipIf(lacksPostgres)(
    "follows a ledger in PostgreSQL, through a restart of the database",
    async () => {
      const database = await startPostgres();
      vi.stubEnv("CAIRN_URL", database.url);
      onTestFinished(() => database.stop());
      onTestFinished(() => void vi.unstubAllEnvs());
      const { project } = await someWork();
      const { page, seen } = await visit((await viewing(project)).url);
      await expectEveryPanel(page);

      await page.getByRole("button", { name: "yes", exact: true }).click();
      const elsewhere = Project.repository().root;
      expect(typed(await page.locator(".command code").innerText(), elsewhere)).toMatchObject({ status: 0 });
      await shows(region(page, "Latest"), "answered by person");
      await database.restart();
      expect(typed("cairn note 'After the restart'", elsewhere)).toMatchObject({ status: 0 });
      await shows(region(page, "Latest"), "After the restart");
      await tab(page, "Integrity");
      await shows(page, "The ledger is in: PostgreSQL");
      expect(await page.content()).not.toContain(PASSWORD);
      expect(seen.errors).toEqual([]);
    },
  );

  test("shows a bundle away from its project, and offers no command for it", async () => {
    const { ledger } = await someWork();
    const away = new Project();
    await ledger.audit.export({ out: join(away.root, "ledger.cairn"), all: true, outputs: true });
    const { page, seen } = await visit((await viewing(away, "--dir", "ledger.cairn")).url);
    await expectEveryPanel(page);
    expect(await page.locator(".offers, .command, .empty code").count()).toBe(0);
    await tab(page, "Integrity");
    await shows(region(page, "Chains"), "That is this machine's own key");
    expect(readdirSync(away.root)).toEqual(["ledger.cairn"]);
    expect(seen.errors).toEqual([]);
  });

  test("shows nothing of a damaged folder but where it is, and a repair that works", async () => {
    const { root: cwd } = new Project();
    const dir = join(scratchFolder(), "my ledger");
    const ledger = await open({ cwd, dir });
    for (const text of ["Ships leave on Fridays", "Trains are never late"])
      await ledger.memory.propose({ text });
    await ledger.close();
    const { page } = await visit(`${(await served({ cwd, dir })).url}#tab=memory`);
    await shows(page, "Ships leave on Fridays");
    const file = join(dir, "work", readdirSync(join(dir, "work"))[0]);
    writeFileSync(file, readFileSync(file, "utf8").replace("Fridays", "Mondays"));
    await tab(page, "Integrity");
    await shows(region(page, "Verdict"), "The ledger does not verify");
    await tab(page, "Memory");
    await shows(page.getByRole("alert"), `The ledger is in: ${dir}`);
    expect(await page.locator("main").innerText()).not.toContain("Ships leave");

    expect(typed(await page.locator(".command code").innerText(), cwd)).toMatchObject({ status: 0 });
    await shows(region(page, "Memory"), "Trains are never late");
    expect(await page.locator("main").innerText()).not.toContain("Ships leave");
    await tab(page, "Integrity");
    await shows(page.locator(".banner.warn"), "Repaired, and so incomplete");
    await region(page, "Chains").locator(".badge", { hasText: "repaired" }).waitFor();
  });
});
