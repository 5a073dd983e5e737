import type { Line } from "../../engine/log/line.js";

export type BlobsOf = (line: Line) => readonly string[];

/** Which blobs belong to an event, as a check's output does to its receipt. */
export async function ownedBlobs(): Promise<BlobsOf> {
  const { builtInNamed } = await import("../../../projections/catalog.js");
  return (line) => {
    const blobs = builtInNamed(line.type)?.blobs;
    const event = blobs === undefined ? null : line.parse();
    return (event && blobs?.(event.data as never)) ?? [];
  };
}
