import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { CairnError, messageOf } from "../../../projections/kernel/errors.js";
import { stamped } from "../../../projections/memory/pages.js";
import { fail, type OpGen, withJournal, workspace } from "../../operation/context.js";
import { flag, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { resolveLinks } from "../../platform/files.js";
import { pathWithin } from "../../platform/paths.js";
import type { Workspace } from "../../platform/workspace.js";
import { describeDrift, type ExportedPage, pagesHere } from "./drift.js";

export interface ExportedViews {
  /** The work log's newest event, which each page that was written is stamped with. */
  readonly head: string | null;
  /** Each with its state before this call. */
  readonly pages: readonly (Pick<ExportedPage, "path" | "state"> & { readonly isWritten: boolean })[];
}

function write({ root }: Workspace, path: string, content: string): void {
  const file = resolve(root, path);
  const hint = 'Name another folder as "exportFolder" under "memory" in cairn.json.';
  if (pathWithin(root, resolveLinks(dirname(file))) === null)
    throw new CairnError("INVALID_CONFIG", `${path} lies outside the working tree.`, hint);
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(`${file}.${process.pid}`, content, { flag: "wx" });
    renameSync(`${file}.${process.pid}`, file);
  } catch (cause) {
    throw new CairnError("INVALID_CONFIG", `${path} cannot be written: ${messageOf(cause)}.`, hint, cause);
  }
}

export const exportViews = defineOperation({
  name: "memory export",
  description: "Write the project map, current focus, gotchas and next steps as Markdown",
  example: "cairn memory export",
  input: { check: flag("write nothing, and exit 1 if a view has drifted"), workflow },
  *run(input): OpGen<ExportedViews> {
    const here = yield* workspace;
    const head = yield* withJournal((journal) => journal.head("work"));
    const pages = yield* pagesHere(here, input.workflow);
    const foreign = pages.find(({ state }) => state === "foreign");
    if (foreign !== undefined && !input.check) {
      const hint = 'Move it, or name another folder as "exportFolder" under "memory" in cairn.json.';
      return yield* fail("INVALID_INPUT", `${describeDrift(foreign)} Nothing was written.`, hint);
    }
    // A page whose body is current is not restamped, since writing it would make every receipt stale.
    const due = input.check ? [] : pages.filter(({ state }) => state !== "current");
    for (const { path, body } of due) write(here, path, stamped(body, head));
    return {
      head,
      pages: pages.map((page) => ({ path: page.path, state: page.state, isWritten: due.includes(page) })),
    };
  },
  text: ({ pages }) =>
    pages.map((page) => (page.isWritten ? `Wrote ${page.path}.` : describeDrift(page))).join("\n"),
  exitStatus: ({ pages }) =>
    pages.every(({ state, isWritten }) => isWritten || state === "current") ? 0 : 1,
});
