// Whether the declared documents still match the last snapshot.
import { minute } from "../kernel/text.js";
import { DAY_MS } from "../kernel/time.js";
import type { Manifest } from "./manifest.js";
import type { Snapshot } from "./state.js";

export interface Drift {
  readonly state: "in_sync" | "drifted" | "unknown";
  /** The id of the snapshot. */
  readonly snapshot: string | null;
  readonly drifted: readonly string[];
  readonly unknown: readonly string[];
}

/** The manifest and its documents as they are now. */
export interface DocumentsSeen {
  readonly manifest: Manifest & { readonly hash: string };
  readonly files: Snapshot["files"];
  readonly missing: readonly string[];
  readonly unreadable: readonly { readonly path: string; readonly problem: string }[];
}

export function driftOf(seen: DocumentsSeen | null, snapshot: Snapshot | null, now: string): Drift {
  const isUsable = seen !== null && snapshot !== null && !snapshot.isErased;
  const drifted = [
    ...(seen?.missing ?? []).map((path) => `${path} is required, and missing`),
    ...(isUsable ? differences(seen, snapshot, now) : []),
  ];
  const unknown = [
    ...(seen === null ? ['cairn.json has no "context" section'] : []),
    ...(seen === null || isUsable ? [] : ["There is no snapshot to compare with: cairn context snapshot"]),
    ...(seen?.unreadable ?? []).map(({ problem }) => problem),
  ];
  const state = drifted.length > 0 ? "drifted" : unknown.length > 0 ? "unknown" : "in_sync";
  return { state, snapshot: snapshot?.id ?? null, drifted, unknown };
}

function differences(
  { manifest, files, unreadable }: DocumentsSeen,
  snapshot: Snapshot,
  now: string,
): string[] {
  const before = new Map(snapshot.files.map(({ path, digest }) => [path, digest]));
  const present = new Set([...files, ...unreadable].map(({ path }) => path));
  const ageDays = (Date.parse(now) - Date.parse(snapshot.at)) / DAY_MS;
  return [
    ...(manifest.hash === snapshot.manifest ? [] : ["The manifest has changed"]),
    ...files
      .filter(({ path, digest }) => before.get(path) !== digest)
      .map(({ path }) => `${path} ${before.has(path) ? "has changed" : "is new"}`),
    ...[...before.keys()].filter((path) => !present.has(path)).map((path) => `${path} is gone`),
    ...manifest.sources
      .filter(({ maxAgeDays }) => maxAgeDays !== null && ageDays > maxAgeDays)
      .map(({ path }) => `${path} is past its maxAgeDays: its snapshot is of ${minute(snapshot.at)}`),
  ];
}
