import { isUtf8 } from "node:buffer";
import { runInNewContext } from "node:vm";
import * as Effect from "effect/Effect";
import { CairnError } from "../../../projections/kernel/errors.js";
import { counted } from "../../../projections/kernel/text.js";
import {
  BLOB_HEADER,
  lineRange,
  matchingLines,
  patternOf,
  rangeOf,
} from "../../../projections/packs/content.js";
import { PackRead } from "../../../projections/packs/events.js";
import {
  hasExpired,
  keptPacks,
  type Pack,
  packNamed,
  packs,
  trafficOf,
} from "../../../projections/packs/state.js";
import { describePack, describeSavings, type Savings, savingsOf } from "../../../projections/packs/views.js";
import { timeAt } from "../../operation/clock.js";
import { fail, type OpGen, query, record, withJournal } from "../../operation/context.js";
import { at, count, flag, optionalText, text } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { packsWhere } from "./clean.js";

export interface Unpacked extends Savings {
  readonly id: string;
  readonly content: string;
  /** Bytes that are not UTF-8 come as base64. */
  readonly encoding: "utf8" | "base64";
}

const SEARCH_TIMEOUT_MS = 5000;

/** Some patterns take for ever on some text, and only a script's timeout can stop one. */
function inTime<Result>(search: () => Result): Result {
  try {
    return runInNewContext("search()", { search }, { timeout: SEARCH_TIMEOUT_MS });
  } catch (cause) {
    throw new CairnError(
      "TIMED_OUT",
      "The pattern took too long.",
      "Use a simpler one, or narrow it with --lines.",
      cause,
    );
  }
}

export const get = defineOperation({
  name: "pack get",
  description: "Print a pack exactly: whole, by lines or by pattern",
  example: "cairn pack get latest --lines 1-40 --grep FAIL --context 2",
  mcp: true,
  input: {
    id: text('the pack\'s id, or "latest"'),
    lines: optionalText("only these lines, such as 10-20, 10- or 7"),
    grep: optionalText("only lines that match this regular expression, each after its number"),
    ignoreCase: flag("match in either case"),
    context: count("also this many lines around each match"),
  },
  cli: { positional: ["id"] },
  *run(input): OpGen<Unpacked> {
    const range = rangeOf(input.lines ?? "1-");
    const pattern = input.grep === undefined ? null : patternOf(input.grep, input.ignoreCase ?? false);
    const pack = yield* query({ packs }, (states) => packNamed(states.packs, input.id));
    const fate = pack.isRemoved ? "was deleted" : hasExpired(pack, timeAt()) ? "has expired" : null;
    const whole = fate === null ? yield* withJournal((journal) => journal.getBlob(pack.blob)) : null;
    if (whole === null)
      return yield* fail(
        "NOT_FOUND",
        `Pack ${pack.id} ${fate ?? "is missing or was altered"}.`,
        "Pack it again.",
      );
    if (range.first > Math.max(1, pack.lines))
      return yield* fail(
        "INVALID_INPUT",
        `Pack ${pack.id} has ${counted(pack.lines, "line")}.`,
        "Ask for lines within that.",
      );
    const part = lineRange(whole.subarray(BLOB_HEADER.length), range);
    const chosen = Buffer.from(
      pattern === null ? part : inTime(() => matchingLines(part, range.first, pattern, input.context ?? 0)),
    );
    // A ledger that cannot be written must still be readable. This read is then not counted.
    yield* Effect.catchIf(
      record(PackRead, { pack: pack.id, bytes: chosen.length }),
      ({ code }) => code === "LEDGER_READ_ONLY" || code === "DISK_FULL",
      () => Effect.void,
    );
    const encoding = isUtf8(chosen) ? "utf8" : "base64";
    const savings = savingsOf({ ...pack, readBytes: pack.readBytes + chosen.length });
    return { id: pack.id, content: chosen.toString(encoding), encoding, ...savings };
  },
  text: ({ content }) => content,
  raw: ({ content, encoding }) => Buffer.from(content, encoding),
  notice: ({ content }) => (content === "" ? "There is nothing to show." : null),
});

export const list = defineOperation({
  name: "pack list",
  description: "List the packs that can be read",
  example: "cairn pack list",
  mcp: true,
  isReadOnly: true,
  input: { at },
  *run(input): OpGen<{ readonly packs: readonly Pack[] }> {
    const now = timeAt(input.at);
    return { packs: yield* packsWhere((pack) => !hasExpired(pack, now), input.at) };
  },
  text: (found) => found.packs.map(describePack).join("\n") || "There is no pack.",
});

export interface PackStats extends Savings {
  /** The packs on disk, of which `expired` await cleaning. The token counts include removed packs. */
  readonly packs: number;
  readonly expired: number;
  readonly bytes: number;
}

export const stats = defineOperation({
  name: "pack stats",
  description: "Count the packs, their size and the tokens that they saved",
  example: "cairn pack stats",
  mcp: true,
  input: { at },
  *run(input): OpGen<PackStats> {
    const now = timeAt(input.at);
    const [kept, traffic] = yield* query(
      { packs },
      (states) => [keptPacks(states.packs), trafficOf(states.packs)] as const,
      input.at,
    );
    const bytes = kept.reduce((sum, pack) => sum + pack.bytes, 0);
    const expired = kept.filter((pack) => hasExpired(pack, now)).length;
    return { packs: kept.length, expired, bytes, ...savingsOf(traffic) };
  },
  text: (found) =>
    `${counted(found.packs, "pack")} (${found.expired} expired), ${counted(found.bytes, "byte")}.\n${describeSavings(found)}`,
});
