// Makes a job's clone fit to be judged. It is often shallow, has no base branch, and is at a trial merge.

import * as Effect from "effect/Effect";
import { describeOutcome } from "../../../projections/evidence/views.js";
import { CairnError, messageOf } from "../../../projections/kernel/errors.js";
import { attempt, fail, type Op, type OpGen, op } from "../../operation/context.js";
import { commitNamed, findCommit, git, runGit } from "../../platform/git.js";
import type { Workspace } from "../../platform/workspace.js";
import { observeIn } from "../audit/rerun.js";
import { withoutCredentials } from "../sync/git/link.js";
import type { Change } from "./change.js";

/** Fetches the head, the base as it is now, and their history. Returns the base's ref. */
export async function fetchChange(root: string, { head, baseBranch, upstream }: Change): Promise<string> {
  const isShallow = async (): Promise<boolean> =>
    (await git(root, ["rev-parse", "--is-shallow-repository"])) === "true\n";
  const fetchFrom = async (remote: string, wanted: string): Promise<void> => {
    const flags = [
      "--quiet",
      "--no-tags",
      "--no-recurse-submodules",
      ...((await isShallow()) ? ["--unshallow"] : []),
    ];
    await runGit(["fetch", ...flags, "--end-of-options", remote, wanted], { cwd: root }).catch((error) => {
      throw new CairnError(
        "REMOTE_UNREACHABLE",
        withoutCredentials(`git fetch failed for ${remote}: ${messageOf(error)}`),
        "Let the job read the repository. With actions/checkout, leave `persist-credentials` on.",
      );
    });
  };
  if ((await isShallow()) || (await findCommit(root, head)) === null) await fetchFrom("origin", head);
  const base = `refs/remotes/${upstream === null ? "origin" : "upstream"}/${baseBranch}`;
  await fetchFrom(upstream ?? "origin", `+refs/heads/${baseBranch}:${base}`);
  return base;
}

/** Runs `action` with the head checked out and set up, and then puts the job's own commit back. */
export const atHead = op(function* <Result>(
  here: Workspace,
  head: string,
  setup: string | undefined,
  action: Op<Result>,
): OpGen<Result> {
  const current = yield* attempt(() => commitNamed(here.root, "HEAD"));
  const back = here.branch === null ? ["--detach", current] : [here.branch];
  const switchTo = (target: readonly string[]): Op<unknown> =>
    current === head ? Effect.void : attempt(() => git(here.root, ["switch", "--quiet", ...target]));
  yield* switchTo(["--detach", head]);
  const setUp = setup === undefined ? Effect.void : runSetup(here, setup);
  return yield* Effect.ensuring(Effect.andThen(setUp, action), Effect.ignore(switchTo(back)));
});

const runSetup = op(function* (here: Workspace, line: string): OpGen<void> {
  const run = yield* observeIn(here, { command: ["sh", "-ec", line], timeoutSeconds: undefined });
  if (run.outcome !== "passed")
    yield* fail("GATE_REFUSED", `The setup command ${describeOutcome(run)}.`, "See its output above.");
});
