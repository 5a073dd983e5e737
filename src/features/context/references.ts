import * as Effect from "effect/Effect";
import { libraryProblems } from "../../../projections/context/documents.js";
import { isAllowed, type Reference, referencesIn } from "../../../projections/context/references.js";
import { messageOf } from "../../../projections/kernel/errors.js";
import { firstFew, oneLine } from "../../../projections/kernel/text.js";
import { attempt, CurrentCall, type OpGen, op, redactor, workspace } from "../../operation/context.js";
import { flag, list } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { download } from "../../platform/http.js";
import { add } from "../packs/add.js";
import { requireLibrary } from "./library.js";

/** `pack` holds what was fetched, and `problem` says why nothing was. */
export type Fetched = Reference & { readonly pack: string | null; readonly problem: string | null };

const fetchInto = op(function* (reference: Reference, domains: readonly string[]): OpGen<Fetched> {
  const { url, places } = reference;
  const { signal } = yield* CurrentCall;
  const answer = yield* Effect.promise(() =>
    download({ url, signal, mayFollow: (next) => isAllowed(next, domains) }).catch((cause) => ({ cause })),
  );
  if (typeof answer !== "string") return { ...reference, pack: null, problem: messageOf(answer.cause) };
  // Pages often show sample keys, for which a pack would be refused.
  const text = (yield* redactor).text(answer);
  const { id } = yield* add.run({ text, label: `${url} (from ${firstFew(places, 3)})` });
  return { ...reference, pack: id, problem: null };
});

function describeFetched({ url, isAllowed: mayFetch, places, pack, problem }: Fetched): string {
  const result = pack === null ? problem && `not fetched: ${problem}` : `cairn pack get ${pack}`;
  return oneLine(`${url} (${firstFew(places, 3)}): ${result ?? (mayFetch ? "allowed" : "not allowed")}`);
}

export const references = defineOperation({
  name: "context references",
  description: "List the outside addresses in the declared documents, and fetch the allowed ones if asked",
  example: "cairn context references",
  input: {
    fetch: flag("store each allowed page as a pack"),
    allowDomains: list('a domain to allow besides "allowedDomains"'),
  },
  *run(input): OpGen<{ readonly references: readonly Fetched[]; readonly problems: readonly string[] }> {
    const here = yield* workspace;
    const { manifest, library } = yield* attempt(() => requireLibrary(here));
    const domains = [...manifest.allowedDomains, ...(input.allowDomains ?? [])];
    const found = yield* Effect.forEach(
      referencesIn(library.documents, domains),
      (reference) =>
        input.fetch && reference.isAllowed
          ? fetchInto(reference, domains)
          : Effect.succeed({ ...reference, pack: null, problem: null }),
      { concurrency: 4 },
    );
    return { references: (yield* redactor).value(found), problems: libraryProblems(library) };
  },
  text: (found) => found.references.map(describeFetched).join("\n") || "The documents hold no address.",
  notice: ({ problems }) => problems.map(oneLine).join("\n"),
  exitStatus: (found) => (found.references.some(({ problem }) => problem !== null) ? 1 : 0),
});
