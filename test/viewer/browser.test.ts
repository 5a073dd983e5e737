import { describe, expect, test } from "vitest";
import { note, open } from "../support/ledgers.js";
import { Project, scratchFolder } from "../support/scratch.js";
import { FOREIGN_ELEMENTS, hostileLedger } from "./hostile.js";
import { HOSTILE, lacksChromium, region, served, shows, tab, typed, visit } from "./support.js";

async function emptyLedger() {
  const { root: cwd } = new Project();
  return { cwd, ledger: await open({ cwd }), server: await served({ cwd }) };
}

describe.skipIf(lacksChromium)("the viewer's page", () => {
  test("eight tabs stay live, also once the one that held the stream is closed", async () => {
    const { ledger, server } = await emptyLedger();
    const { page: first } = await visit(server.url);
    await shows(first, "Nothing needs a person");
    const others = [];
    while (others.length < 7) {
      others.push(await first.context().newPage());
      await others.at(-1).goto(server.url);
    }
    await ledger.note({ text: "Note one" });
    for (const page of [first, ...others]) await shows(region(page, "Latest"), "Note one");
    await first.close();
    await ledger.note({ text: "Note two" });
    for (const page of others) await shows(region(page, "Latest"), "Note two");
  });

  test("a restart is outlived with the same token, and explained with another", async () => {
    const { cwd, ledger, server } = await emptyLedger();
    const port = Number(new URL(server.url).port);
    const { page } = await visit(`${server.url}#tab=history`);
    await shows(page, "Nothing is recorded yet");
    await server.close();
    const stranger = await served({ cwd }, port, "another");
    await page.waitForResponse((response) => response.status() === 401);
    await shows(page.getByRole("alert"), "Run cairn view, and open the address that it prints");
    await stranger.close();
    await ledger.note({ text: "Meanwhile" });
    await served({ cwd }, port);
    await shows(page.locator("main"), "Meanwhile");
    await expect.poll(() => page.getByRole("alert").count()).toBe(0);
  });

  test("a long history fills the window, and the address keeps its filters, its place and the theme", async () => {
    const { ledger, server } = await emptyLedger();
    const long = "an-agent-with-a-long-name";
    const { events } = await ledger.append(
      Array.from({ length: 3000 }, (_, n) => ({
        ...note(`Note ${n}.`),
        actor: n % 100 ? long : "codex",
        session: `s${Math.floor(n / 10)}`,
      })),
    );
    const { page } = await visit(`${server.url}#tab=history`);
    const list = region(page, "Events, newest first");
    await shows(list, "Note 2999.");
    expect(
      await list
        .getByText(long)
        .first()
        .evaluate((name) => name.scrollWidth <= name.clientWidth),
    ).toBe(true);
    expect(await list.getByRole("button").count()).toBeLessThan(25);
    await page.setViewportSize({ width: 1280, height: 1600 });
    await shows(list, "Note 2962.");
    await list.press("End");
    await shows(list, "Note 0.");
    await page.waitForURL(/top=\d\d$/);
    await page.reload();
    await shows(list, "Note 0.");

    const sessions = page.getByLabel("Session").locator("option");
    await expect.poll(() => sessions.count()).toBe(301);
    await page.getByRole("button", { name: "Switch between" }).click();
    await page.getByLabel("Agent").selectOption("codex");
    await expect.poll(() => sessions.count()).toBe(31);
    await tab(page, "Tasks");
    await page.reload();
    await page.goBack();
    await shows(page, "30 events, newest first");
    expect(await page.locator("html").getAttribute("data-theme")).toBe("dark");
    await page.goto(`${server.url}#tab=history&at=${events[0].id}`);
    await shows(page, "Event 1 of 3,000");
  });

  test("every task is counted, the focus stays in sight, and each text keeps its own direction", async () => {
    const { ledger, server } = await emptyLedger();
    await Promise.all(Array.from({ length: 230 }, (_, n) => ledger.task.add({ title: `Task ${n}` })));
    await ledger.decision.ask({ question: "هل نحذف؟", options: ["نعم", "لا"], recommend: "لا" });
    const { page } = await visit(server.url, { viewport: { width: 700, height: 600 } });
    const options = page.locator(".detail", { hasText: "Options" });
    const [yes, no] = [
      await options.getByText("نعم").boundingBox(),
      await options.getByText("لا", { exact: true }).boundingBox(),
    ];
    const marked = await options.locator("span", { hasText: "recommended" }).boundingBox();
    expect([yes.x < no.x, marked.x]).toEqual([true, no.x]);

    await tab(page, "Tasks");
    await shows(region(page, "Tasks"), "230 pending");
    await shows(page, "Show more of the other 130");
    for (const width of [700, 1280]) {
      await page.setViewportSize({ width, height: 600 });
      await page.getByRole("button", { name: "Task 40", exact: true }).focus();
      for (let presses = 0; presses < 12; presses++) {
        await page.keyboard.press("Shift+Tab");
        const isInSight = await page.locator(":focus").evaluate((focused) => {
          const { x, y } = focused.getBoundingClientRect();
          return focused.contains(document.elementFromPoint(x + 3, y + 3));
        });
        expect(isInSight).toBe(true);
      }
    }
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: "View as of this" }).press("Enter");
    await expect.poll(() => page.evaluate("document.activeElement.ariaLabel")).toBe("Time");
  });

  test("the commands that an empty ledger's panels suggest all work", async () => {
    const project = Project.repository({ "plan.md": "# Plan\n\n- [ ] Build it\n" });
    const { page } = await visit((await served({ cwd: project.root })).url);
    const commands = new Set();
    for (const [name, count] of Object.entries({
      Now: 2,
      Workflows: 3,
      Sessions: 1,
      Tasks: 1,
      Memory: 2,
      Graph: 1,
      History: 1,
    })) {
      await tab(page, name);
      const offered = page.getByRole("main", { name }).locator(".empty code, .command code");
      await expect.poll(() => offered.count()).toBe(count);
      for (const text of await offered.allInnerTexts())
        commands.add(text.replace("FILE", "plan.md").replace("COMMAND", "true"));
    }
    for (const command of commands)
      expect(typed(command, project.root, { CAIRN_DIR: scratchFolder() })).toMatchObject({
        command,
        status: 0,
      });
  });

  test("hostile text stays text", async () => {
    const { project } = await hostileLedger();
    const { page } = await visit((await served({ cwd: project.root })).url);
    const expectInert = async () => {
      await page.locator("main").getByRole("button", { name: HOSTILE }).first().click();
      await shows(page.getByRole("dialog"), "Data");
      expect(await page.locator(FOREIGN_ELEMENTS).count()).toBe(0);
      expect(await page.evaluate("window.hacked")).toBeUndefined();
      await page.keyboard.press("Escape");
    };
    for (const name of ["Now", "Workflows", "Sessions", "Tasks", "Memory", "History"]) {
      await tab(page, name);
      await expectInert();
    }
    await page.getByRole("searchbox").fill("<img");
    await region(page, "In the work log").waitFor();
    await expectInert();
  });
});
