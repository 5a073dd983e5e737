import * as Schema from "effect/Schema";
import type { JudgedChange } from "../../../projections/context/decide.js";
import {
  applyChange,
  judgedChange,
  PLAN_AGAIN,
  requireUnchanged,
} from "../../../projections/context/decide.js";
import { changeId, contextIndex } from "../../../projections/context/state.js";
import { decisionIndex } from "../../../projections/decisions/state.js";
import { oneLine, printable } from "../../../projections/kernel/text.js";
import { approveCommand } from "../../../projections/shared/approvals.js";
import { parseJsonText } from "../../../projections/shared/json-text.js";
import { CONFIG_FILE } from "../../engine/locate.js";
import { sha256Hex } from "../../engine/log/digest.js";
import {
  attempt,
  fail,
  type OpGen,
  setting,
  transact,
  withJournal,
  workspace,
} from "../../operation/context.js";
import { flag, text } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { writeDocument } from "./files.js";
import { holds } from "./library.js";
import { manifestSetting, requireManifest } from "./manifest.js";
import {
  changeNamed,
  configWith,
  contentAt,
  diffOf,
  hashOfChange,
  type Planned,
  planChange,
} from "./planning.js";

const MANIFEST = "manifest";

function plannedText({ id, change, diff }: Omit<Planned, "isDuplicate">): string {
  const next = {
    pending: `A person can approve it: ${approveCommand(change.question)}\nThen: cairn context apply ${id}`,
    approved: `It is approved. Apply it: cairn context apply ${id}`,
    denied: "It was not approved.",
  }[change.approval];
  const heading = oneLine(`Plan ${id} for ${change.path}: ${change.summary}`);
  if (change.receipt !== null) return `${heading}\nIt is applied. Receipt ${change.receipt}.`;
  return [heading, ...diff.map((line) => `  ${printable(line)}`), next].join("\n");
}

export const plan = defineOperation({
  name: "context plan",
  description: "Propose new content for a declared document or for the manifest, and ask for approval",
  example: 'cairn context plan docs/rules.md --content plan.md --summary "Add the release rules"',
  input: {
    target: text(`a declared document, or "${MANIFEST}"`),
    content: Schema.String.annotate({ description: "what it is to hold, or - for standard input" }),
    summary: text("what the change is for"),
  },
  cli: { positional: ["target"], fromFile: "content" },
  *run({ target, content, summary }): OpGen<Planned> {
    const here = yield* workspace;
    const path = target === MANIFEST ? CONFIG_FILE : here.pathInTree(target);
    if (path === CONFIG_FILE) {
      const section = parseJsonText(content, "INVALID_CONFIG", "The manifest");
      return yield* planChange(here, { path, content: configWith(here, section), summary });
    }
    const { sources } = yield* attempt(() => requireManifest(here));
    if (!sources.some((source) => holds(source)(path)))
      return yield* fail("NOT_ALLOWED", `${path} is no declared document.`, 'Add it to "sources" first.');
    return yield* planChange(here, { path, content, summary });
  },
  text: plannedText,
});

export const apply = defineOperation({
  name: "context apply",
  description: "Write what an approved plan holds, if its base has not changed",
  example: "cairn context apply ID",
  input: { id: text("the plan's id"), dryRun: flag("show the change, and write nothing") },
  cli: { positional: ["id"] },
  *run(input): OpGen<Omit<Planned, "isDuplicate">> {
    const here = yield* workspace;
    const change = yield* changeNamed(input.id);
    if (change === null)
      return yield* fail("NOT_FOUND", `There is no plan ${input.id}.`, "See: cairn status");
    const { hash, path, base, blob } = change;
    const id = changeId(hash);
    if (change.receipt !== null) return { id, change, diff: [] };
    const stored = yield* withJournal((journal) => journal.getBlob(blob));
    if (stored === null || hashOfChange(change) !== hash) {
      const problem = `Plan ${id} was erased or altered, or is not on this machine.`;
      return yield* fail("NOT_FOUND", problem, PLAN_AGAIN);
    }

    const [before, content] = [contentAt(here, path), Buffer.from(stored).toString()];
    const manifest = change.manifest && (yield* setting(manifestSetting))?.hash;
    // If the file already has the new content, an earlier apply crashed before it wrote its receipt.
    const isOnBase = before === content || (before === null ? null : sha256Hex(before)) === base;
    requireUnchanged(change, isOnBase, manifest);
    const diff = diffOf(before, content);
    if (input.dryRun) return { id, change, diff };
    // Asking the decider first refuses an unapproved plan before the file is touched.
    applyChange(change, here.worktree);
    yield* withJournal((journal) => journal.requireWritable("work"));
    writeDocument(here, path, content);
    yield* transact({ contextIndex, decisionIndex }, (states) =>
      applyChange(judgedChange(states, id) as JudgedChange, here.worktree),
    );
    return { id, change: (yield* changeNamed(id)) as JudgedChange, diff };
  },
  text: plannedText,
});
