import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { claude, codex, gemini } from "./support/agents.js";
import { siteFor } from "./support/fixtures.js";
import { lacksAgents } from "./support/site.js";

const PLAN = "# Add sums\n\n1. Write add.js\n2. Round to 2 places, as in “1.25”\n";
const USER = { command: "node", args: [join(import.meta.dirname, "support/approver.mjs")] };

function expectPlan(site, { name }) {
  expect(site.events("_agent.plan_approved")).toMatchObject([{ data: { agent: name, text: PLAN.trim() } }]);
  expect(site.project.ok("resume")).toMatch(
    new RegExp(`## Approved plan of ${name}\n- Add sums\n.*Write add.js\n.*“1.25”`),
  );
}

describe.skipIf(lacksAgents)("an approved plan is in the next brief", () => {
  test("claude", async () => {
    const site = siteFor([claude]);
    const steps = [
      { ...claude.write("$text", PLAN), finds: String.raw`create your plan at (\S+\.md)` },
      { tool: "/ExitPlanMode", input: {} },
      { kills: true },
    ];
    await site.session(claude, "Plan it.", steps, {
      args: [
        "--permission-mode",
        "plan",
        "--permission-prompt-tool",
        "mcp__user__approve",
        "--mcp-config",
        JSON.stringify({ mcpServers: { user: USER } }),
      ],
    });
    expectPlan(site, claude);
  });

  test("codex", async () => {
    const site = siteFor([codex]);
    await site.session(codex, "Plan it.", [
      { text: `Here it is.\n<proposed_plan>\n${PLAN}</proposed_plan>` },
    ]);
    expect(site.events("_agent.plan_approved")).toEqual([]);
    // This is what its terminal sends when the user approves.
    await site.session(codex, "Implement the plan.", [{ kills: true }], { resumes: true });
    expectPlan(site, codex);
  });

  test("gemini", async () => {
    const site = siteFor([gemini]);
    await site.session(gemini, "Plan it.", [
      { tool: "/enter_plan_mode", input: { reason: "It is large" } },
      gemini.write("sums.md", PLAN),
      { tool: "/exit_plan_mode", input: { plan_filename: "sums.md" } },
      { kills: true },
    ]);
    expectPlan(site, gemini);
  });
});
