import { type Passage, passagesOn, passagesWithin } from "../../../projections/context/documents.js";
import { declaredAgent, isMeantFor } from "../../../projections/context/manifest.js";
import { Redactor, type Surroundings } from "../../../projections/kernel/redaction/redact.js";
import type { Reader } from "../../../projections/memory/trust.js";
import { formsIn, type Stems } from "../../../projections/recall/forms.js";
import type { Workspace } from "../../platform/workspace.js";
import { requireLibrary } from "../context/library.js";

export interface DocumentSearch {
  readonly terms: readonly string[];
  readonly stems: Stems;
  readonly reader: Reader;
  /** Of the whole answer. */
  readonly limit: number;
  readonly budget: number;
}

const MAX_PASSAGES = 5;
const SHARE_OF_BUDGET = 0.4;

/** What `recall` finds in the documents that are meant for its reader. */
export async function recallDocuments(
  here: Workspace,
  { terms, stems, reader, limit, budget }: DocumentSearch,
  surroundings: Surroundings,
): Promise<Passage[]> {
  const { manifest, library } = await requireLibrary(here);
  const roles = [...reader.roles, ...(declaredAgent(manifest, reader.actor)?.roles ?? [])];
  const readable = library.documents.filter(({ source }) => isMeantFor(source, roles));
  const forms = readable.flatMap(({ text }) => formsIn(text, stems));
  const best = passagesOn(readable, [...terms, ...forms]).slice(0, Math.min(limit, MAX_PASSAGES));
  return passagesWithin(new Redactor(surroundings).value(best), budget * SHARE_OF_BUDGET);
}
