import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { newSigningKey } from "../../src/engine/log/signed-note.js";
import { open } from "../support/ledgers.js";
import { Project, scratchFolder } from "../support/scratch.js";
import { expectOnlyText, hostileLedger } from "./hostile.js";
import { lacks, region, shows, visit } from "./support.js";

function openFile(page, content) {
  const file = join(scratchFolder(), "report.html");
  writeFileSync(file, content);
  return page.goto(pathToFileURL(file).href);
}

describe.for(["Chromium", "Firefox"])("the auditor's page in %s", (browser) => {
  test.skipIf(lacks(browser))(
    "it verifies its events, erasures included, and shows nothing once one is edited",
    async () => {
      const { project, ledger } = await hostileLedger();
      await ledger.check({ name: "test", command: ["git", "no-such-command"] });
      await ledger.erase({ id: (await ledger.note({ text: "A private matter" })).id, reason: "Asked to" });
      await ledger.note({ text: "The last word ☃" });
      const html = project.ok("report", "--format", "html");
      expect(html).not.toContain("A private matter");
      const { page, seen } = await visit("about:blank", { browser });
      const load = (content) => openFile(page, content);
      const verdictOn = async (content) => {
        await load(content);
        return page.locator('[aria-label="Verdict"]').innerText();
      };
      const { publicKey } = await ledger.audit.key();
      expect(await verdictOn(html)).toContain(
        `Exceptions on record: 1 erasure\n\nThis browser checked the seals of 12 events in 2 chains.\n\nSigned by ${publicKey}`,
      );
      await shows(region(page, "Every check that ran in it"), "test failed with exit 1");
      await shows(page, `${basename(project.root)} · ${new Date().getUTCFullYear()}`);
      await shows(page, "No gate has closed yet");
      await expectOnlyText(page);
      expect(await verdictOn(html.replaceAll("\n", "\r\n"))).toContain("checked the seals of 12 events");

      const [shell, data] = html.split(/(?<=id="ledger">)/);
      const edited = (change) => {
        const embedded = JSON.parse(data.replace("</script>", ""));
        const isMend = ({ chain }) => chain.includes("/mend");
        change(
          embedded,
          embedded.chains.find((chain) => !isMend(chain)),
          embedded.chains.findIndex(isMend),
        );
        return `${shell}${JSON.stringify(embedded).replaceAll("<", "\\u003c")}</script>`;
      };
      const cutShort = (_, chain) => {
        chain.lines.length -= 2;
        chain.head = JSON.parse(chain.lines.at(-1)).seal;
      };
      for (const [content, cause] of [
        [
          html.replace("The last word", "The lost word"),
          /Commit 8 of work.* does not match its seal.*The lost word/s,
        ],
        [html.replace('outcome\\":\\"failed', 'outcome\\":\\"passed'), /Commit 6 /],
        [
          edited((_, { lines }) =>
            lines.splice(lines.findIndex((line) => line.includes('"number":1,')) + 1, 2),
          ),
          /Commit 2 /,
        ],
        [edited((_, { lines }) => lines.splice(-2)), /cut off after commit 7/],
        [edited(({ chains }, _, mend) => chains.splice(mend, 1)), /Commit 7 /],
        [edited(cutShort), /not the chains that were signed/],
        [html.replace(publicKey, publicKey.slice(0, -8) + "A".repeat(8)), /key was edited/],
        [html.replace(publicKey, publicKey.replace(/\+\w{8}\+/, "+00000000+")), /key was edited/],
        [html.replace(publicKey, newSigningKey("cairn").publicKey.text), /signature is wrong/],
        [html.replace(/",0 {9}/, '",0,12345678'), /Commit 7 /],
        [html.slice(0, -900), /cut short/],
      ]) {
        expect(await verdictOn(content)).toMatch(new RegExp(`^Verification failed.*${cause.source}`, "s"));
        expect(await page.locator(".card").count()).toBe(0);
      }
      expect(await verdictOn(edited((embedded) => Object.assign(embedded, { signature: null })))).toContain(
        "but not signed",
      );
      for (const length of [2000, shell.length >> 1]) {
        await load(html.slice(0, length));
        await shows(page, "the file was cut short");
      }
      expect(seen.errors).toEqual([]);
      expect(seen.requests.filter((address) => !address.startsWith("file:"))).toEqual([]);
    },
  );

  test.skipIf(lacks(browser))("it leads with every exception, and is green only with none", async () => {
    const project = Project.repository({
      "cairn.json": { checks: { test: ["git", "--version"] } },
      "a.test.js": 'test("adds", () => expect(1 + 1).toBe(2));\n',
    }).commitAll();
    const dir = join(scratchFolder(), "ledger");
    const ledger = await open({ cwd: project.root, dir });
    const { page } = await visit("about:blank", { browser });
    const verdict = page.locator('[aria-label="Verdict"]');
    const headline = async (source) => {
      await openFile(page, (await source.report({ format: "html" })).content);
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
      /Finish of workflow.*Not met: test.*No time to test.*a\.test\.js.*It is flaky/s,
    );

    await ledger.close();
    for (const name of readdirSync(dir, { recursive: true }).filter((one) => one.endsWith(".jsonl")))
      writeFileSync(join(dir, name), readFileSync(join(dir, name), "utf8").replace("No time", "No tame"));
    const repaired = await open({ cwd: project.root, dir });
    await repaired.audit.repair();
    expect(await headline(repaired)).toBe("banner warn: Exceptions on record: 1 repair, 1 weakened check");
    expect(await verdict.innerText()).toContain("This record is incomplete");
  });
});
