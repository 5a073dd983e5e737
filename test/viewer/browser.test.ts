import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { note, open } from "../support/ledgers.js";
import { Project, scratchFolder } from "../support/scratch.js";
import { story } from "./story.js";
import { HOSTILE, lacksChromium, served, visit } from "./support.js";

const TABS = ["Now", "History", "Memory", "Graph", "Integrity"];
const region = (page, name) => page.getByRole("region", { name, exact: true });
const shows = (within, text) => within.getByText(text).first().waitFor();
const tab = (page, name) => page.getByRole("tab", { name }).click();
const nodesOn = (page) =>
  page
    .locator(".drawing")
    .evaluate(({ _cyreg: { cy } }) =>
      Object.fromEntries(
        cy.nodes().map((node) => [node.id(), { ...node.position(), classes: node.classes() }]),
      ),
    );

async function hostileLedger() {
  const project = Project.repository();
  const ledger = await open({ cwd: project.root, actor: "<b>agent</b>" });
  await ledger.workflow.start({ goal: HOSTILE, plan: { phases: [{ id: "one", title: HOSTILE }] } });
  await ledger.task.add({ title: HOSTILE });
  await ledger.memory.propose({ text: HOSTILE });
  await ledger.decision.record({ title: HOSTILE, reason: HOSTILE });
  await ledger.note({ text: HOSTILE });
  return { project, ledger };
}

async function expectOnlyText(page) {
  await shows(page, HOSTILE);
  expect(await page.locator("#page :is(img, a, b, script)").count()).toBe(0);
  expect(await page.evaluate("window.hacked")).toBeUndefined();
}

describe.skipIf(lacksChromium)("the viewer in Chromium", () => {
  test("the slider moves every panel, items open their events, and nodes keep their places", async () => {
    const { project, claude, repair } = await story();
    onTestFinished(() => claude.close());
    const { url, ask } = await served({ cwd: project.root });
    const { page, seen } = await visit(url);
    const evidence = region(page, "Evidence");
    for (const standing of ["fresh", "stale", "failed"])
      await evidence.locator(".badge", { hasText: standing }).waitFor();
    await shows(region(page, "Open questions"), "Should a refused call");
    await shows(region(page, "Open questions"), "cairn decision resolve");
    await expect.poll(() => page.title()).toBe(`${basename(project.root)} · Cairn`);

    await page.getByRole("button", { name: "Map the tools" }).press("Enter");
    await shows(page.getByRole("dialog"), "check.ran");
    await page.getByRole("button", { name: "View as of this" }).first().click();
    await shows(page, "Event 4 of");
    await shows(evidence, "test has not run");
    await shows(page, "Nobody is waiting");
    await page.getByLabel("Time").press("ArrowLeft");
    await shows(region(page, "Next action"), "Start phase survey");
    await page.getByRole("tab", { name: "Now" }).press("ArrowRight");
    await shows(page, "3 events, newest first");
    await tab(page, "Memory");
    await shows(page, "Nothing is remembered yet");
    await page.getByLabel("Time").press("End");
    await shows(page, "from 1 source");

    const { total } = await ask("moment");
    await tab(page, "Graph");
    await shows(page, "The last scan found");
    const before = await nodesOn(page);
    await page.getByRole("button", { name: /without validating/ }).click();
    await shows(page, "cairn graph verify input-validation");
    await expect
      .poll(async () => Object.keys(await nodesOn(page)))
      .toContain("function:src/create-issue.ts#createIssue");
    expect((await nodesOn(page))["tool:create_issue"].classes).toEqual(["flagged", "centre"]);
    await page.getByRole("button", { name: "Back", exact: true }).click();
    await repair();
    await shows(page, "No finding is open");
    const after = await nodesOn(page);
    expect(after["schema:NewIssue"].classes).toContain("added");
    for (const id of ["tool:create_issue", "env:REGION"])
      expect(after[id]).toMatchObject({ x: before[id].x, y: before[id].y });
    await page.getByLabel("Time").fill(String(total));
    await shows(page, "1 removed");
    await tab(page, "Integrity");
    await shows(page, "Every seal holds");

    await page.setViewportSize({ width: 340, height: 700 });
    for (const name of TABS) {
      await tab(page, name);
      await page.locator(".card").first().waitFor();
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(340);
    }
    expect(seen.errors).toEqual([]);
    expect(seen.requests.filter((address) => !address.startsWith(new URL(url).origin))).toEqual([]);
  });

  test("an append shows with no reload, and one during a drop shows after it", async () => {
    const { root: cwd } = new Project();
    const ledger = await open({ cwd });
    const server = await served({ cwd });
    const { page } = await visit(server.url);
    await shows(page, "No workflow has been started");
    for (const text of ["Note one", "Note two"]) {
      await ledger.note({ text });
      await shows(region(page, "Latest"), text);
    }
    await server.close();
    await shows(page, "Reconnecting");
    await ledger.note({ text: "Meanwhile" });
    await served({ cwd }, Number(new URL(server.url).port));
    await shows(region(page, "Latest"), "Meanwhile");
  });

  test("a long history draws only what is in sight, scrolls to its end, and filters", async () => {
    const { root: cwd } = new Project();
    const ledger = await open({ cwd });
    await ledger.append(
      Array.from({ length: 3000 }, (_, n) => ({
        ...note(`Note ${n}.`),
        actor: n % 100 ? "claude" : "codex",
      })),
    );
    const { page } = await visit(`${(await served({ cwd })).url}#tab=history`);
    const list = region(page, "Events, newest first");
    await shows(list, "Note 2999.");
    await list.press("End");
    await shows(list, "Note 0.");
    expect(await list.getByRole("button").count()).toBeLessThan(40);
    await page.getByLabel("Agent").selectOption("codex");
    await shows(page, "30 events, newest first");
    await shows(list, "Note 2900.");
  });

  test("hostile text stays text", async () => {
    const { project } = await hostileLedger();
    const { page } = await visit((await served({ cwd: project.root })).url);
    for (const name of TABS.slice(0, 3)) {
      await tab(page, name);
      await page.locator("main").getByText(HOSTILE).first().click();
      await shows(page.getByRole("dialog"), "Data");
      await expectOnlyText(page);
      await page.keyboard.press("Escape");
    }
  });
});

describe.skipIf(lacksChromium)("the auditor's page in Chromium", () => {
  test("it verifies its events, erasures included, and shows nothing once one is edited", async () => {
    const { project, ledger } = await hostileLedger();
    await ledger.check({ name: "test", command: ["git", "no-such-command"] });
    await ledger.erase({ id: (await ledger.note({ text: "A private matter" })).id, reason: "Asked to" });
    await ledger.note({ text: "The last word ☃" });
    const html = project.ok("report", "--format", "html");
    expect(html).not.toContain("A private matter");
    const { page, seen } = await visit("about:blank");
    const verdictOn = async (content) => {
      const file = join(scratchFolder(), "report.html");
      writeFileSync(file, content);
      await page.goto(pathToFileURL(file).href);
      return page.locator('[aria-label="Verdict"]').innerText();
    };
    const { publicKey } = await ledger.audit.key();
    expect(await verdictOn(html)).toContain(
      `Exceptions on record: 1 erasure\n\nThis browser checked the seals of 12 events in 2 chains.\n\nSigned by ${publicKey}`,
    );
    await shows(region(page, "Every check that ran in it"), "test failed with exit 1");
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
      [html.replace(publicKey, publicKey.slice(0, -8) + "A".repeat(8)), /signature is wrong/],
      [html.slice(0, -900), /cannot be read/],
    ]) {
      expect(await verdictOn(content)).toMatch(new RegExp(`^Verification failed.*${cause.source}`, "s"));
      expect(await page.locator(".card").count()).toBe(0);
    }
    expect(await verdictOn(edited((embedded) => Object.assign(embedded, { signature: null })))).toContain(
      "but not signed",
    );
    expect(seen.errors).toEqual([]);
    expect(seen.requests.filter((address) => !address.startsWith("file:"))).toEqual([]);
  });
});
