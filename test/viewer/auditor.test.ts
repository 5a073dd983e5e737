import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { newSigningKey } from "../../src/engine/log/signed-note.js";
import { open } from "../support/ledgers.js";
import { Project, scratchFolder } from "../support/scratch.js";
import { lacksFirefox, startFirefox } from "./firefox.js";
import { FOREIGN_ELEMENTS, hostileLedger } from "./hostile.js";
import { HOSTILE, lacksChromium, visit } from "./support.js";

const SHOWN = `JSON.stringify({
  verdict: document.querySelector('[aria-label="Verdict"]')?.innerText,
  tone: document.querySelector('[aria-label="Verdict"]')?.className,
  notice: document.getElementById("notice")?.innerText,
  cards: [...document.querySelectorAll(".card")].map((card) => card.innerText),
  isInert: !window.hacked && !document.querySelector(${JSON.stringify(FOREIGN_ELEMENTS)}),
})`;

let firefox = null;
afterAll(async () => (await firefox)?.close());

const BROWSERS = [
  {
    name: "Chromium",
    isLacking: lacksChromium,
    start: async () => {
      const { page, seen } = await visit("about:blank");
      onTestFinished(() =>
        expect(seen.requests.filter((address) => !address.startsWith("file:"))).toEqual([]),
      );
      return { errors: seen.errors, goto: (url) => page.goto(url), evaluate: (text) => page.evaluate(text) };
    },
  },
  { name: "Firefox", isLacking: lacksFirefox, start: () => (firefox ??= startFirefox()) },
];

/** What a browser shows of a file, once it has a verdict or its script has failed to run. */
async function read(browser, content) {
  const file = join(scratchFolder(), "report.html");
  writeFileSync(file, content);
  await browser.goto(pathToFileURL(file).href);
  return vi.waitUntil(async () => {
    const shown = JSON.parse(await browser.evaluate(SHOWN));
    return (shown.verdict ?? shown.notice) && shown;
  }, 20_000);
}

describe.for(BROWSERS)("the auditor's page in $name", ({ isLacking, start }) => {
  test.skipIf(isLacking)(
    "it verifies its events, erasures included, and shows nothing once one is edited",
    async () => {
      const { project, ledger } = await hostileLedger();
      await ledger.check({ name: "test", command: ["git", "no-such-command"] });
      await ledger.erase({ id: (await ledger.note({ text: "A private matter" })).id, reason: "Asked to" });
      await ledger.note({ text: "The last word ☃" });
      const html = project.ok("report", "--format", "html");
      expect(html).not.toContain("A private matter");
      const browser = await start();
      const verdictOn = async (content) => (await read(browser, content)).verdict;
      const { publicKey } = await ledger.audit.key();
      const { verdict, cards, isInert } = await read(browser, html);
      expect(verdict).toContain(
        `Exceptions on record: 1 erasure\n\nThis browser checked the seals of 12 events in 2 chains.\n\nSigned by ${publicKey}`,
      );
      expect(verdict).toContain(`${basename(project.root)} · ${new Date().getUTCFullYear()}`);
      for (const text of ["test failed with exit 1", "No gate has closed yet", HOSTILE])
        expect(cards.join()).toContain(text);
      expect(isInert).toBe(true);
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
        expect(await read(browser, content)).toMatchObject({
          verdict: expect.stringMatching(new RegExp(`^Verification failed.*${cause.source}`, "s")),
          cards: [],
        });
      }
      expect(await verdictOn(edited((embedded) => Object.assign(embedded, { signature: null })))).toContain(
        "but not signed",
      );
      for (const length of [2000, shell.length >> 1])
        expect((await read(browser, html.slice(0, length))).notice).toContain("the file was cut short");
      expect(browser.errors).toEqual([]);
    },
  );

  test.skipIf(isLacking)("it leads with every exception, and is green only with none", async () => {
    const project = Project.repository({
      "cairn.json": { checks: { test: ["git", "--version"] } },
      "a.test.js": 'test("adds", () => expect(1 + 1).toBe(2));\n',
    }).commitAll();
    const dir = join(scratchFolder(), "ledger");
    const ledger = await open({ cwd: project.root, dir });
    const browser = await start();
    const reportOf = async (source) => read(browser, (await source.report({ format: "html" })).content);
    await ledger.workflow.start({ goal: "First" });
    expect(await reportOf(ledger)).toMatchObject({
      tone: "banner good",
      verdict: expect.stringMatching(/^Verified/),
    });

    await ledger.workflow.finish({ summary: "Done", override: "No time to test" });
    await ledger.workflow.start({ goal: "Second" });
    project.write({ "a.test.js": 'test.skip("adds", () => expect(1 + 1).toBe(2));\n' });
    await ledger.check({ name: "test" });
    await ledger.workflow.finish({ summary: "Done", override: "It is flaky" });
    await ledger.workflow.start({ goal: "Third" });
    const { tone, verdict, cards } = await reportOf(ledger);
    expect([tone, verdict.split("\n")[0]]).toEqual([
      "banner warn",
      "Exceptions on record: 1 override, 1 weakened check",
    ]);
    expect(cards[0]).toMatch(/Finish of workflow.*Not met: test.*No time to test.*a\.test\.js.*It is flaky/s);

    await ledger.close();
    for (const name of readdirSync(dir, { recursive: true }).filter((one) => one.endsWith(".jsonl")))
      writeFileSync(join(dir, name), readFileSync(join(dir, name), "utf8").replace("No time", "No tame"));
    const repaired = await open({ cwd: project.root, dir });
    await repaired.audit.repair();
    expect(await reportOf(repaired)).toMatchObject({
      tone: "banner warn",
      verdict: expect.stringMatching(
        /^Exceptions on record: 1 repair, 1 weakened check\s+This record is incomplete/,
      ),
    });
  });
});
