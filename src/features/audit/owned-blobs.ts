import { decodeEvent, type RecordedEvent } from "../../../projections/kernel/event.js";
import type { BlobsOf } from "../../engine/audit/erasable.js";

export async function ownedBlobs(): Promise<BlobsOf> {
  const { builtInNamed } = await import("../../../projections/catalog.js");
  return (line) => {
    const definition = builtInNamed(line.type);
    const stored = definition?.blobs && line.parse();
    const event = stored && (decodeEvent(definition, stored) as RecordedEvent | null);
    return (event && definition.blobs?.(event.data as never)) ?? [];
  };
}
