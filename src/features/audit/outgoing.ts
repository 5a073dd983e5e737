// Checks on events before they leave this machine.

import { CairnError } from "../../../projections/kernel/errors.js";
import type { LogName, RecordedEvent } from "../../../projections/kernel/event.js";
import { holdsSecret } from "../../../projections/kernel/redaction/leaving.js";
import type { Surroundings } from "../../../projections/kernel/redaction/redact.js";
import { firstFew } from "../../../projections/kernel/text.js";
import { correctionBytes } from "../../engine/log/corrections.js";
import type { Line } from "../../engine/log/line.js";
import type { ChainInfo } from "../../engine/log/source.js";
import type { Journal } from "../../engine/replay/journal.js";

/** Gathers the events that hold something like a secret. Users' own events are stored unredacted. */
export class SecretWatch {
  readonly #secrets: readonly string[];
  readonly #allowed: ReadonlySet<string>;
  readonly #found = new Map<string, string>();

  constructor({ secrets }: Surroundings, allowed: readonly string[] = []) {
    this.#secrets = secrets;
    this.#allowed = new Set(allowed.map((id) => id.toUpperCase()));
  }

  /** `content` is something that goes with the event, such as its blob. By default it is the line itself. */
  look(line: Line, content?: string): void {
    if (this.#allowed.has(line.id)) return;
    // Parsed, since JSON's escapes would hide some secrets and join harmless lines into others.
    const leaving = content ?? withoutDigest(line.parse()) ?? `${line.facts}${line.words}`;
    if (holdsSecret(leaving, this.#secrets)) this.#found.set(line.id, line.type);
  }

  refuseIfFound(): void {
    const [first] = this.#found.keys();
    if (first === undefined) return;
    const events = [...this.#found].map(([id, type]) => `${id} (${type})`);
    throw new CairnError(
      "SECRET_FOUND",
      `Something like a secret is in ${firstFew(events, 10)}. Nothing has left this machine.`,
      `Remove it: cairn erase ${first} --reason "…". If it is no secret, add --allow ${first}`,
    );
  }
}

/** An erasure's digest is random text, which now and then begins as an issuer's token does. */
function withoutDigest(event: RecordedEvent | null): RecordedEvent | null {
  return event?.type === "event.erased"
    ? { ...event, data: { ...(event.data as object), digest: null } }
    : event;
}

/** Lines read during an erasure may still hold the erased fields, or lack them without the event that says why. */
export async function requireSameCorrections(
  { corrected }: Journal,
  logs: readonly LogName[],
  before: readonly ChainInfo[],
): Promise<void> {
  if (correctionBytes(await corrected.chains(logs)) === correctionBytes(before)) return;
  throw new CairnError(
    "CONFLICT",
    "An erasure or a repair came in between. Nothing has left this machine.",
    "Try again.",
  );
}
