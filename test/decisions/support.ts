import * as Effect from "effect/Effect";
import { onTestFinished } from "vitest";
import { FEATURES } from "../../src/features.js";
import { openContext } from "../../src/operation/context.js";
import { commandsOf } from "../../src/operation/feature.js";
import { invoke } from "../../src/operation/operation.js";
import { open } from "../support/ledgers.js";
import { Project } from "../support/scratch.js";

/** One repository, with an agent and a person at work in it. */
export async function team(files?) {
  const project = Project.repository(files);
  const as = (actor, rest = {}) => open({ cwd: project.root, actor, events: [], ...rest });
  return { project, as, agent: await as("claude"), person: await as("person") };
}

/** Runs an operation as an MCP server does, with `answer` standing for the person behind the client. */
export async function overMcp({ root }, method, input, answer) {
  const session = openContext({ cwd: root, actor: "claude" }, FEATURES);
  onTestFinished(() => session.journal.close());
  const elicit = async (question, options) => answer(question, options);
  return Effect.runPromise(
    invoke(await commandsOf(FEATURES).get(method)(), session, input, { channel: "mcp", elicit }),
  );
}

export const AT_A_TERMINAL = { channel: "terminal" };

export async function enact({ agent, person }, policy, rest) {
  const { id } = await agent.decision.record({ title: "A rule", reason: "For safety", policy, ...rest });
  await person.decision.approve({ id });
  return id;
}

export async function remember({ agent, person }, text, rest = {}) {
  const { id } = await agent.memory.propose({ text, ...rest });
  await person.memory.approve({ ids: [id] });
  return id;
}
