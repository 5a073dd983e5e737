import { userInfo } from "node:os";
import { afterEach, expect, test, vi } from "vitest";
import { openLedger } from "../../src/sdk/index.js";
import { Project } from "../support/scratch.js";
import { withLedger } from "./support.js";

afterEach(() => vi.unstubAllEnvs());

const enter = (variables) => {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
};
const CLAUDE = { CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: "s1" };
const PROPOSAL = { title: "Use SQLite", reason: "It is small" };

test.each([
  [CLAUDE, "claude", "s1"],
  [{ CODEX_THREAD_ID: "t1" }, "codex", "t1"],
  [{ GEMINI_CLI: "1" }, "gemini", undefined],
  [{ OPENCODE: "1", AGENT: "1" }, "opencode", undefined],
  [{ ...CLAUDE, CODEX_THREAD_ID: "t1" }, "codex", "t1"],
  [{ ...CLAUDE, CLAUDE_CODE_SESSION_ID: "not\nan id" }, "claude", undefined],
  [{ ...CLAUDE, CAIRN_ACTOR: "reviewer", CAIRN_SESSION: "own" }, "reviewer", "own"],
  [{ AGENT: "1", CLAUDECODE: "" }, userInfo().username, undefined],
])("with %j, the writer is %s in session %s", async (variables, actor, session) => {
  enter(variables);
  const [event] = await withLedger(Project.repository(), async (ledger) => {
    await ledger.note({ text: "hello" });
    return (await ledger.log()).events;
  });
  expect([event.actor, event.session]).toEqual([actor, session]);
});

test("an agent's shell cannot approve what its tools proposed, and a person can", async () => {
  const project = Project.repository();
  enter(CLAUDE);
  const [tools, owner] = await Promise.all(
    ["claude", "owner"].map((actor) => openLedger({ cwd: project.root, actor })),
  );
  const { id } = await tools.decision.record(PROPOSAL);
  await expect(withLedger(project, (shell) => shell.decision.approve({ id }))).rejects.toThrow(
    "claude cannot approve its own decision",
  );
  expect(await owner.decision.approve({ id })).toMatchObject({ decision: { status: "approved" } });
  await Promise.all([tools.close(), owner.close()]);
});
