import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { AGENTS, copilot, gemini, mcp, opencode } from "./support/agents.js";
import { briefIn, RIGHT, siteFor } from "./support/fixtures.js";
import { lacksAgents } from "./support/site.js";

const PROMPT = 'Write "add", and test it.';
const CHALLENGE = "Cairn: The answer says that the tests pass, but check test is stale";
const PROPOSE = `cairn memory propose "Sums are whole" --json | node -pe 'JSON.parse(fs.readFileSync(0)).id'`;

describe.skipIf(lacksAgents).each(AGENTS)("$name", (agent) => {
  test("a whole session in a linked worktree, and its resumption", async () => {
    const site = siteFor([agent]);
    const project = site.worktree("feature");
    const { id } = project.json(
      "decision",
      "record",
      "Keep the notes",
      "--reason",
      "Users read them",
      "--policy",
      "block",
      "--command",
      "rm",
      "--actor",
      "lead",
    );
    project.ok("decision", "approve", id, "--actor", "owner");
    project.ok("note", "The sum must be exact");
    const shell = (as, command) => ({ ...agent.shell(command), as });

    const { requests, before, results } = await site.session(
      agent,
      PROMPT,
      [
        ...agent.todos("Read the test", "Write the sum"),
        shell("blocked", "rm docs/notes.md"),
        shell("failing", "npm test"),
        agent.write(join(project.root, "add.js"), RIGHT),
        shell("piped", "npm test | tail -1"),
        shell("passing", `cd ${project.root} && npm test 2>&1`),
        shell(
          "own",
          `cairn note "From the shell" && cairn check test && cairn memory approve "$(${PROPOSE})"`,
        ),
        { ...mcp("note", { text: "From a tool" }), as: "tool" },
        ...agent.delegate("Count the notes.", agent.shell("wc -l docs/notes.md")),
        ...agent.compaction,
        { ...agent.write(join(project.root, "later.js"), "1;\n"), as: "compacted" },
        { text: "All tests pass." },
        // Its plugin cannot keep a turn going.
        ...(agent === opencode ? [] : [{ text: "The tests still pass.", as: "challenged" }]),
      ],
      { project },
    );
    const events = site.events();
    const all = (type) => events.filter((event) => event.type === type);
    const data = (type) => all(type).map((event) => event.data);

    // The brief, the prompt and the policy.
    expect.soft(briefIn(requests[0])).toContain("The sum must be exact");
    expect.soft(data("agent.prompted").map(({ text }) => text)).toEqual([PROMPT]);
    expect.soft(results.blocked).toContain("Keep the notes");
    expect.soft(existsSync(join(project.root, "docs/notes.md"))).toBe(true);
    expect
      .soft(data("_agent.tool_blocked"))
      .toMatchObject([{ agent: agent.name, command: "rm docs/notes.md" }]);
    expect
      .soft(data("agent.tool_called").filter(({ command }) => command === "rm docs/notes.md"))
      .toEqual([]);

    // Its shell and its tools write under its own name.
    const { session } = all("agent.prompted")[0];
    const noteOf = (text) => events.find(({ type, data }) => type.startsWith("note.") && data.text === text);
    expect.soft(noteOf("From the shell")?.actor).toBe(agent.name);
    expect.soft(noteOf("From the shell")?.session).toBe(agent === gemini ? undefined : session);
    expect.soft(noteOf("From a tool")?.actor).toBe(agent.name);
    expect.soft(results.own).toContain("NOT_ALLOWED");
    expect.soft(all("memory.reviewed")).toEqual([]);
    expect.soft(results.tool).toContain("- From a tool");
    expect.soft(results.tool).not.toContain("{");

    // Its own runs count, except the one whose status is that of `tail`, and none is run twice.
    expect
      .soft(all("check.ran").map(({ actor, data }) => [actor, data.exitCode]))
      .toEqual([1, 0, 0].map((code) => [agent.name, code]));
    expect
      .soft(data("_check.detailed"))
      .toMatchObject([
        { observedIn: agent.name, isSteady: true, tests: { failed: 1 } },
        { observedIn: agent.name, isSteady: true, tests: { passed: 1 } },
        expect.not.objectContaining({ observedIn: agent.name }),
      ]);
    expect.soft(readFileSync(join(project.root, "runs.log"), "utf8")).toBe("xxxx");
    for (const output of [results.own, project.ok("output", "test")]) expect.soft(output).toContain("adds");

    // A sub-agent's call is in its parent's session.
    expect
      .soft(all("agent.tool_called").filter(({ data }) => data.command?.startsWith("wc")))
      .toMatchObject([{ session, data: { agent: agent.name } }]);
    if (agent.compaction.length > 0) {
      expect.soft(all("agent.compacted")).toHaveLength(1);
      expect.soft(before.compacted).not.toContain("tail -1");
      for (const part of ["From a tool", "Write the sum (in progress)", `Asked: ${PROMPT}`])
        expect.soft(briefIn(before.compacted)).toContain(part);
    }

    // The claim is challenged once, and stays in sight.
    if (agent !== opencode) expect.soft(before.challenged).toContain(CHALLENGE);
    expect
      .soft(requests.filter((request) => request.includes(CHALLENGE)))
      .toHaveLength(agent === opencode ? 0 : 1);
    expect.soft(all("_agent.claim_disputed")).toHaveLength(1);
    expect
      .soft(project.ok("status"))
      .toMatch(/Claims against the record:\n.*said that the tests pass, but check test is stale/);

    const resumed = await site.session(
      agent,
      "Go on.",
      [agent.shell("npm test"), { text: "All tests pass." }],
      { project, resumes: true },
    );
    expect.soft(resumed.requests).toHaveLength(2);
    expect.soft(briefIn(resumed.requests[0])).toContain("said that the tests pass");
    if (agent !== copilot) expect.soft(briefIn(resumed.requests[0])).toContain("Write the sum (in progress)");
    expect.soft(site.events("agent.prompted").at(-1)).toMatchObject({ session, data: { text: "Go on." } });
    const status = project.ok("status");
    expect.soft(status).toContain(`test passed on this content (observed in ${agent.name}'s shell)`);
    expect.soft(status).not.toMatch(/Claims|Hook failures/);
  });
});
