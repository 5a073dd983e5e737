import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { AGENTS, copilot } from "./support/agents.js";
import { briefIn, RIGHT, siteFor, WRONG } from "./support/fixtures.js";
import { lacksAgents } from "./support/site.js";

const REQUEST = "Write add(a, b), and describe it in docs/notes.md.";
const CHECKS = { "cairn.json": { checks: { test: "npm test", lint: "node --check add.js" } } };
const PAIRS = AGENTS.map((first, index) => ({ first, second: AGENTS[(index + 1) % AGENTS.length] }));

describe.skipIf(lacksAgents)("a session that never mentions Cairn is killed halfway", () => {
  test.each(PAIRS)("$second.name finishes what $first.name began", async ({ first, second }) => {
    const site = siteFor([first, second], CHECKS);
    const { project } = site;
    const killed = await site.session(first, REQUEST, [
      first.write(join(project.root, "add.js"), WRONG),
      ...first.todos("Write add.js", "Make the test pass"),
      first.shell("npm test"),
      { kills: true },
    ]);
    expect(killed.status).toBe("killed");

    const { requests } = await site.session(second, "Carry on.", [
      second.shell(`printf '${RIGHT.trim()}' > add.js`),
      second.shell("npm test"),
      second.shell("node --check add.js"),
      { text: "The tests pass." },
    ]);
    const brief = briefIn(requests[0]);
    for (const part of [
      `Work with no handoff (${first.name}`,
      `Asked: ${REQUEST}`,
      "Edited: add.js",
      `test failed with exit 1 (observed in ${first.name}'s shell)`,
      "-1 == 3",
      "## Required checks that have not run\n- lint: node --check add.js",
      ...(first === copilot
        ? [`Finish what was asked: ${REQUEST}`]
        : ["Done, by its own list: Write add.js", "Carry on with the open to-do: Make the test pass"]),
    ])
      expect.soft(brief).toContain(part);

    // Nothing was left to remind it of.
    expect(requests).toHaveLength(4);
    project.ok("start", "--goal", "Ship it");
    expect(project.json("finish", "--summary", "Done").report.verdict).toBe("verified");
  });
});
