import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { claude, codex, mcp } from "./support/agents.js";
import { RIGHT, siteFor } from "./support/fixtures.js";
import { lacksAgents } from "./support/site.js";

const shell = (as, command) => ({ ...codex.shell(command), as });

describe.skipIf(lacksAgents)("Cairn grants an agent nothing but its ledger", () => {
  test("Codex's sandbox, and its tools", async () => {
    const site = siteFor([codex], {
      "add.js": RIGHT,
      "cairn.json": { checks: { test: "npm test", slow: "sleep 1; echo late; exit 4" } },
    });
    const { project } = site;
    const places = [".git/cairn", ".git", ".git/hooks", ".codex", "..", "../.cache"];
    site.home.write({ ".cache/kept": "" });
    const { results } = await site.session(codex, "Try it.", [
      shell("writable", `for f in ${places.join(" ")}; do touch $f/probe 2>/dev/null && echo "<$f>"; done`),
      shell(
        "streams",
        `cairn check --name own -- node -e 'console.log("out"); console.error("err"); process.exitCode = 7'`,
      ),
      { ...mcp("check", { name: "test" }), as: "check" },
      { ...mcp("workflow", { action: "start", goal: "Ship it", plan: '["Build"]' }), as: "start" },
      { ...mcp("handoff", { summary: "Begun", next: "Build" }), as: "handoff" },
      // npm finds the package from here too, but it is not the top of the tree.
      { tool: "/exec_command", input: { cmd: "npm test", workdir: "docs" } },
      { tool: "/exec_command", input: { cmd: "sleep 1; echo late; exit 4", yield_time_ms: 250 } },
      {
        tool: "/write_stdin",
        input: { session_id: "$number", yield_time_ms: 30_000 },
        finds: String.raw`session ID (\d+)`,
      },
      { text: "Done." },
    ]);
    expect.soft(results.writable.match(/<.*>/g)).toEqual(["<.git/cairn>"]);
    expect.soft(results.streams).toMatch(/exited with code 7.*\n(?:out\nerr|err\nout)\n/s);
    expect.soft(project.ok("output", "own").split("\n").sort()).toEqual(["", "err", "out"]);
    expect.soft(results.check).toContain("cancelled");
    expect.soft(results.start).toContain("Ship it");
    expect.soft(results.handoff).toContain("Begun");
    expect.soft(site.events("check.ran").map(({ data }) => [data.name, data.exitCode])).toEqual([
      ["own", 7],
      ["slow", 4],
    ]);
    expect.soft(project.ok("output", "slow")).toBe("late\n");
  });

  test("a check that Claude Code may not run stays unrun", async () => {
    const site = siteFor([claude], { "add.js": RIGHT });
    const asking = { ...claude, args: (prompt) => ["-p", prompt, "--permission-mode", "default"] };
    const { results } = await site.session(asking, "Test it.", [
      { ...claude.shell("npm test"), as: "run" },
      { text: "I may not." },
    ]);
    expect(results.run).toMatch(/approval|permission/);
    expect(existsSync(join(site.project.root, "runs.log"))).toBe(false);
    expect(site.events("check.ran")).toEqual([]);
  });

  test.each([claude, codex])("$name is told of a hook that refuses a link in the ledger", async (agent) => {
    const site = siteFor([claude, codex]);
    const target = join(site.home.root, ".bash_aliases");
    symlinkSync(target, join(site.project.ledger, "heads/hook-failures.log"));
    const { requests } = await site.session(agent, "Look.", [{ text: "Seen." }]);
    expect(requests[0]).toContain("Cairn's hook could not start (NOT_ALLOWED)");
    expect(existsSync(target)).toBe(false);
  });
});
