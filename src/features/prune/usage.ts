// What takes a ledger's space.
import { statSync } from "node:fs";
import { join } from "node:path";
import type { LogName } from "../../../projections/kernel/event.js";
import { bytesOf } from "../../engine/log/source.js";
import { localDisk } from "../../engine/stores/file/disk.js";
import type { Store } from "../../engine/stores/store.js";
import { type Op, withJournal } from "../../operation/context.js";
import { about, type Diagnostic, fine } from "../../operation/diagnostics.js";

/** In bytes. */
export type SpaceUsage = Readonly<Record<LogName | "blobs" | "cache", number>>;

const UNITS = ["bytes", "kB", "MB", "GB", "TB"];

export async function usageOf(store: Store): Promise<SpaceUsage> {
  let blobs = 0;
  for (const space of store.spaces ?? [])
    for (const { bytes } of (await space.blobs()).values()) blobs += bytes;
  return {
    work: bytesOf(await store.chains(["work"])),
    activity: bytesOf(await store.chains(["activity"])),
    blobs,
    cache: bytesUnder(join(store.location, "cache")),
  };
}

function bytesUnder(path: string): number {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  return localDisk.listFolder(path).reduce((sum, name) => sum + bytesUnder(join(path, name)), 0);
}

export function describeBytes(bytes: number): string {
  const power = Math.min(Math.floor((String(bytes).length - 1) / 3), UNITS.length - 1);
  return `${power === 0 ? bytes : (bytes / 1000 ** power).toFixed(1)} ${UNITS[power]}`;
}

export function describeUsage({ work, activity, blobs, cache }: SpaceUsage): string {
  const parts = Object.entries({ "work log": work, activity, blobs, cache });
  const each = parts.map(([name, bytes]) => `${name} ${describeBytes(bytes)}`);
  return `${describeBytes(work + activity + blobs + cache)} (${each.join(", ")})`;
}

export function examine(): Op<Diagnostic[]> {
  return about(
    "space",
    withJournal(async ({ store }) => {
      // The remarks on the ledger say why it cannot be read.
      const usage = store.spaces && (await usageOf(store).catch(() => null));
      return usage && usage.work + usage.activity > 0
        ? [fine(`${describeUsage(usage)}. See what can go: cairn prune`)]
        : [];
    }),
  );
}
