import { isDeepStrictEqual } from "node:util";
import { type JsonRecord, objectOf } from "../../../../projections/kernel/json.js";
import { refusal } from "../../../platform/files.js";
import { JsonDocument, type JsonPath } from "../../../platform/json-document.js";
import type { Piece } from "./piece.js";

/** Matches every launcher, even inside a longer command of the user's. */
const OUR_HOOK = /\bcairn(?:\.cjs)?["']?\s+hook\s+\w+/;

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function isOurs(handler: unknown): boolean {
  const { command } = objectOf(handler);
  return typeof command === "string" && OUR_HOOK.test(command);
}

/** An entry is a handler or a group of them. In a group with a handler of the user's, only Cairn's handlers count. */
function ourEntries(document: JsonDocument): JsonPath[] {
  return Object.entries(objectOf(document.get(["hooks"]))).flatMap(([event, entries]) =>
    listOf(entries).flatMap((entry, index): JsonPath[] => {
      const handlers = listOf(objectOf(entry).hooks ?? [entry]);
      if (handlers.length > 0 && handlers.every(isOurs)) return [["hooks", event, index]];
      return handlers.flatMap((handler, place) =>
        isOurs(handler) ? [["hooks", event, index, "hooks", place]] : [],
      );
    }),
  );
}

/** `entries` are by event. Cursor's file also needs a `version`. */
export function hooksPiece(path: string, command: string, entries: JsonRecord, version?: number): Piece {
  const absent = (document: JsonDocument): string[] => {
    const present = ourEntries(document).map(([, event]) => event);
    return Object.keys(entries).filter((event) => !present.includes(event));
  };
  return {
    part: "hooks",
    path,
    command,
    state: (text) => {
      const document = new JsonDocument(path, text);
      const ours = ourEntries(document);
      if (ours.length === 0) return "missing";
      if (ours.some((entry) => !isDeepStrictEqual(document.get(entry), entries[entry[1] as string])))
        return "changed";
      return absent(document).length > 0 ? "incomplete" : "installed";
    },
    put: (text, originals) => {
      const document = new JsonDocument(path, text, originals);
      if (version !== undefined && document.get(["hooks"]) === undefined) {
        if (document.get(["version"]) === undefined) document.add(["version"], version);
        else originals.version = "";
      }
      for (const event of absent(document)) document.add(["hooks", event, 0], entries[event]);
      return document.text;
    },
    take: (text, originals) => {
      const document = new JsonDocument(path, text, originals);
      for (const entry of ourEntries(document).reverse()) document.remove(entry);
      const isBare = document.get(["hooks"]) === undefined && document.get(["version"]) !== undefined;
      if (version !== undefined && isBare && originals.version === undefined) document.remove(["version"]);
      delete originals.version;
      return document.text;
    },
  };
}

/** The server named `cairn` under `key`. A new file also gets `schema`, for an agent that would add it by itself. */
export function serverPiece(
  path: string,
  key: string,
  command: readonly string[],
  server: JsonRecord,
  schema?: string,
): Piece {
  const place = [key, "cairn"];
  const isOurServer = (found: unknown): boolean => /cairn/i.test(JSON.stringify(found) ?? "");
  const holdsOnlySchema = (document: JsonDocument): boolean =>
    schema !== undefined && isDeepStrictEqual(document.get([]), { $schema: schema });
  return {
    part: "mcp",
    path,
    command,
    state: (text) => {
      const found = new JsonDocument(path, text).get(place);
      if (!isOurServer(found)) return "missing";
      return isDeepStrictEqual(found, server) ? "installed" : "changed";
    },
    put: (text, originals) => {
      const document = new JsonDocument(path, text, originals);
      const found = document.get(place);
      if (schema !== undefined && text === "") document.add(["$schema"], schema);
      else if (holdsOnlySchema(document)) originals.schema = "";
      if (found === undefined) document.add(place, server);
      else if (!isOurServer(found))
        throw refusal(path, 'has another server named "cairn"', "Rename it, or keep it as it is.");
      return document.text;
    },
    take: (text, originals) => {
      const document = new JsonDocument(path, text, originals);
      document.remove(place);
      if (holdsOnlySchema(document) && originals.schema === undefined) document.remove(["$schema"]);
      delete originals.schema;
      return document.text;
    },
  };
}
