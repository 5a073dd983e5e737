import { CairnError } from "../kernel/errors.js";
import { type Draft, draft } from "../kernel/event.js";
import { compareText } from "../kernel/lists.js";
import type { Projection } from "../kernel/projection.js";
import { defineIndex } from "../shared/projections.js";
import { type Index, type IndexRows, rowKind } from "../shared/rows.js";
import { addMember, membersOf, removeMember } from "../shared/sorted.js";
import { PACK_EVENTS, PackRemoved } from "./events.js";

export interface Pack {
  /** The start of `sha256`, the hash of the content. */
  readonly id: string;
  readonly sha256: string;
  readonly blob: string;
  /** The last event that stored it, and when that was. */
  readonly eventId: string;
  readonly at: string;
  readonly label: string | null;
  readonly bytes: number;
  readonly lines: number;
  readonly expiresAt: string | null;
  /** Whether it was cleaned away or erased. */
  readonly isRemoved: boolean;
  /** The total bytes printed in place of the content, and the total read back. */
  readonly shownBytes: number;
  readonly readBytes: number;
}

export type Traffic = Pick<Pack, "bytes" | "shownBytes" | "readBytes">;

export const packRows = rowKind<Pack>("pack");
const traffic = rowKind<Traffic>("traffic");
/** The ids of the packs that are not removed. */
const KEPT = "kept";
const newest = rowKind<string>("newest");
const ID_LENGTH = 12;

export function packId(sha256: string): string {
  return sha256.slice(0, ID_LENGTH);
}

export const packs: Projection<unknown, "keyed"> = defineIndex({
  name: "cairn.index.packs",
  entities: [packRows],
  events: PACK_EVENTS,
  apply: (rows, event) => {
    const id = event.type === "pack.stored" ? packId(event.data.sha256) : event.data.pack;
    const known = packRows.get(rows, id);
    if (event.type === "pack.stored") {
      const { label, shownBytes, expiresAt, ...content } = event.data;
      const kept = known?.isRemoved === false ? known : undefined;
      put(rows, known, {
        ...content,
        id,
        eventId: event.id,
        at: event.at,
        label: label ?? kept?.label ?? null,
        // Storing a pack again never shortens its life.
        expiresAt: kept === undefined ? expiresAt : later(kept.expiresAt, expiresAt),
        isRemoved: event.erased === true,
        shownBytes: (known?.shownBytes ?? 0) + shownBytes,
        readBytes: known?.readBytes ?? 0,
      });
      newest.set(rows, "", id);
    } else if (known !== undefined) {
      const change =
        event.type === "pack.read" ? { readBytes: known.readBytes + event.data.bytes } : { isRemoved: true };
      put(rows, known, { ...known, ...change });
    }
  },
});

function put(rows: IndexRows, before: Pack | undefined, pack: Pack): void {
  const sum = (field: keyof Traffic): number => trafficOf(rows)[field] + pack[field] - (before?.[field] ?? 0);
  traffic.set(rows, "", { bytes: sum("bytes"), shownBytes: sum("shownBytes"), readBytes: sum("readBytes") });
  packRows.set(rows, pack.id, pack);
  (pack.isRemoved ? removeMember : addMember)(rows, KEPT, pack.id);
}

/** Totals over all packs, including removed ones. */
export function trafficOf(index: Index): Traffic {
  return traffic.get(index, "") ?? { bytes: 0, shownBytes: 0, readBytes: 0 };
}

/** The packs that are on disk, oldest first. */
export function keptPacks(index: Index): Pack[] {
  return Array.from(membersOf(index, KEPT), (id) => packRows.get(index, id) as Pack).sort((one, other) =>
    compareText(one.eventId, other.eventId),
  );
}

function later(one: string | null, other: string | null): string | null {
  return one === null || other === null ? null : one > other ? one : other;
}

export function hasExpired({ expiresAt }: Pack, now: string): boolean {
  return expiresAt !== null && expiresAt <= now;
}

/** By its id, its whole hash or `latest`. */
export function packNamed(index: Index, name: string): Pack {
  const hash = name.toLowerCase() === "latest" ? (newest.get(index, "") ?? "") : name.toLowerCase();
  const pack = packRows.get(index, packId(hash));
  if (pack?.sha256.startsWith(hash)) return pack;
  throw new CairnError("NOT_FOUND", `There is no pack "${name}".`, "List them: cairn pack list");
}

/** A pack that was stored again since it was read keeps its row. */
export function removePacks(index: Index, seen: readonly Pack[]): Draft[] {
  return seen
    .filter(({ id, eventId }) => packRows.get(index, id)?.eventId === eventId)
    .map(({ id }) => draft(PackRemoved, { pack: id }));
}
