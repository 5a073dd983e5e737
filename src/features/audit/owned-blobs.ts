import { decodeEvent, type RecordedEvent } from "../../../projections/kernel/event.js";
import type { JsonRecord } from "../../../projections/kernel/json.js";
import type { BlobsOf } from "../../engine/audit/erasable.js";
import { IN_BLOB } from "../../engine/log/values.js";

export async function ownedBlobs(): Promise<BlobsOf> {
  const { builtInNamed } = await import("../../../projections/catalog.js");
  return (line) => {
    if (line.facts.includes(IN_BLOB)) {
      const hash = (line.parse()?.data as JsonRecord | undefined)?.[IN_BLOB];
      if (typeof hash === "string") return [hash];
    }
    const definition = builtInNamed(line.type);
    const stored = definition?.blobs && line.parse();
    const event = stored && (decodeEvent(definition, stored) as RecordedEvent | null);
    return (event && definition.blobs?.(event.data as never)) ?? [];
  };
}
