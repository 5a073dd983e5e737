import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { open } from "../support/ledgers.js";
import { Project, scratchFolder } from "../support/scratch.js";
import { lacksChromium, visit } from "./support.js";

test.skipIf(lacksChromium)(
  "the auditor's page leads with every exception, and is green only with none",
  async () => {
    const project = Project.repository({
      "cairn.json": { checks: { test: ["git", "--version"] } },
      "a.test.js": 'test("adds", () => expect(1 + 1).toBe(2));\n',
    }).commitAll();
    const dir = join(scratchFolder(), "ledger");
    const ledger = await open({ cwd: project.root, dir });
    const { page } = await visit("about:blank");
    const verdict = page.locator('[aria-label="Verdict"]');
    const headline = async (source) => {
      const file = join(scratchFolder(), "report.html");
      writeFileSync(file, (await source.report({ format: "html" })).content);
      await page.goto(pathToFileURL(file).href);
      return `${await verdict.getAttribute("class")}: ${await verdict.locator("strong").innerText()}`;
    };
    await ledger.workflow.start({ goal: "First" });
    expect(await headline(ledger)).toMatch(/^banner good: Verified/);

    await ledger.workflow.finish({ summary: "Done", override: "No time to test" });
    await ledger.workflow.start({ goal: "Second" });
    project.write({ "a.test.js": 'test.skip("adds", () => expect(1 + 1).toBe(2));\n' });
    await ledger.check({ name: "test" });
    await ledger.workflow.finish({ summary: "Done", override: "It is flaky" });
    await ledger.workflow.start({ goal: "Third" });
    expect(await headline(ledger)).toBe("banner warn: Exceptions on record: 1 override, 1 weakened check");
    expect(await page.locator(".card").first().innerText()).toMatch(
      /Not met: test.*No time to test.*a\.test\.js.*It is flaky/s,
    );

    await ledger.close();
    for (const name of readdirSync(dir, { recursive: true }).filter((one) => one.endsWith(".jsonl")))
      writeFileSync(join(dir, name), readFileSync(join(dir, name), "utf8").replace("No time", "No tame"));
    const repaired = await open({ cwd: project.root, dir });
    await repaired.audit.repair();
    expect(await headline(repaired)).toBe("banner warn: Exceptions on record: 1 repair, 1 weakened check");
    expect(await verdict.innerText()).toContain("This record is incomplete");
  },
);
