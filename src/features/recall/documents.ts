import { type Passage, passagesText } from "../../../projections/context/documents.js";
import { type Recalled, recalledText } from "../../../projections/recall/views.js";
import { estimateTokens } from "../../../projections/shared/budget.js";
import { type Op, withJournal } from "../../operation/context.js";
import type { Workspace } from "../../platform/workspace.js";
import type { DocumentSearch } from "./passages.js";

export interface Documented {
  /** Kept apart from `hits`, which are of the record. */
  readonly documents: readonly Passage[];
  readonly tokens: number;
}

export function documentsFor(here: Workspace, search: DocumentSearch): Op<Documented | null> {
  return withJournal(async ({ author }) => {
    if (!(await here.config()).has("context")) return null;
    const documents = await (await import("./passages.js")).recallDocuments(
      here,
      search,
      author.surroundings,
    );
    return { documents, tokens: documents.length === 0 ? 0 : estimateTokens(`${passagesText(documents)}\n`) };
  });
}

export function documentedText({ documents = [], ...recalled }: Recalled & Partial<Documented>): string {
  const isEmpty = recalled.hits.length + recalled.omitted === 0 && recalled.nextAction === null;
  if (documents.length === 0) return recalledText(recalled);
  return isEmpty ? passagesText(documents) : `${recalledText(recalled)}\n${passagesText(documents)}`;
}
