import { agentNamed } from "../../../projections/context/manifest.js";
import { type Resolution, resolveContext } from "../../../projections/context/resolve.js";
import { firstFew } from "../../../projections/kernel/text.js";
import { soundAmong } from "../../../projections/memory/relevance.js";
import { memoriesWith } from "../../../projections/memory/state.js";
import { relevantTo } from "../../../projections/shared/postings.js";
import { citation, quoted, sheet } from "../../../projections/shared/rendering.js";
import { attempt, CurrentLedger, type OpGen, op, workspace } from "../../operation/context.js";
import { count, optionalText, text } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import type { Workspace } from "../../platform/workspace.js";
import { againstFiles, consult } from "../memory/knowledge.js";
import { requireLibrary } from "./library.js";

/** `manifest` is the manifest's hash. */
export type ResolvedContext = Resolution & { readonly manifest: string };

const MAX_MEMORIES = 50;

export const taskFields = {
  task: text("what is to be done"),
  agent: optionalText("an agent of the manifest (default: the actor)"),
};

export const resolveFor = op(function* (
  here: Workspace,
  input: { readonly task: string; readonly agent?: string | undefined; readonly budget?: number | undefined },
): OpGen<ResolvedContext> {
  const { task } = input;
  const { manifest, library } = yield* attempt(() => requireLibrary(here));
  const declared = agentNamed(manifest, input.agent ?? (yield* CurrentLedger).journal.author.actor);
  const agent = { ...declared, budget: Math.min(declared.budget, input.budget ?? declared.budget) };
  const sound = yield* consult((knowledge) => {
    const ids = relevantTo(knowledge.memory, { text: task, files: [], workflow: null }, MAX_MEMORIES);
    const reader = { actor: agent.name, roles: agent.roles };
    return soundAmong(knowledge, memoriesWith(knowledge.memory, ids), reader);
  });
  const memories = againstFiles(here, sound)
    .filter(({ staleFiles }) => staleFiles.length === 0)
    .map(({ id, text }) => ({ id, text }));
  return { manifest: manifest.hash, ...resolveContext(manifest, library, { agent, task, memories }) };
});

export const resolve = defineOperation({
  name: "context resolve",
  description: "List what an agent is to read for a task, within its budget",
  example: 'cairn context resolve "Add login" --agent claude --budget 4000',
  input: {
    ...taskFields,
    task: optionalText("what is to be done"),
    budget: count("fewer tokens than the agent's own budget"),
  },
  cli: { positional: ["task"] },
  *run(input): OpGen<ResolvedContext> {
    return yield* resolveFor(yield* workspace, { ...input, task: input.task ?? "" });
  },
  text: ({ agent, tokens, sources, memories, boundaries, capabilities, leftOut, problems }) => {
    const spent = `${tokens} of ${agent.budget} tokens`;
    const omitted = leftOut.map(({ path }) => path);
    return sheet(`Context for ${agent.name}: ${spent}`, {
      Role: agent.roles,
      Capability: capabilities,
      Boundary: boundaries,
      Read: sources.map(
        ({ path, tier, authority, tokens }) => `${path} (${tier}, ${authority}, ${tokens} tokens)`,
      ),
      Memory: memories.map(({ id, text }) => `${quoted(text)} (${citation(id)})`),
      "No room for": firstFew(omitted, 10) || null,
      Problem: problems,
    });
  },
  exitStatus: ({ ok }) => (ok ? 0 : 1),
});
