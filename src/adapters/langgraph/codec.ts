// Converts values to text and back with the saver's serializer. In a list, only changed items are serialized again.

import { isUtf8 } from "node:buffer";
import type { SerializerProtocol } from "@langchain/langgraph-checkpoint";
import { asBuffer } from "../../engine/log/line.js";
import { matchesCopy, NOT_COPYABLE, restoreCopy, saveCopy } from "./copies.js";

/** How to read a text: the serializer's name for it, and how its bytes became text. */
export interface PayloadFormat {
  readonly type: string;
  readonly encoding: "utf8" | "base64";
}

export interface Serialized extends PayloadFormat {
  /** The text, in pieces that later versions are likely to share. This avoids joining or comparing long strings. */
  parts: readonly string[];
  /** A cache for a list of objects: one item for each part but the last. */
  items?: readonly Item[] | undefined;
}

interface Item {
  /** Its text, after the bracket or the comma that comes before it. */
  readonly part: string;
  /** A saved copy of the value that the text encodes. */
  saved: unknown;
  /** Whether that value was loaded by the serializer, which may lose details of the original. */
  isLoaded: boolean;
}

export class Codec {
  readonly #serde: SerializerProtocol;
  readonly #splitsLists: boolean;

  /** Only LangGraph's own serializer is known to write a list as its items with commas between. */
  constructor(serde: SerializerProtocol, splitsLists: boolean) {
    this.#serde = serde;
    this.#splitsLists = splitsLists;
  }

  /** Finishes reading `value` before the first `await`, so the graph may then change it. */
  async dump(value: unknown, previous?: Serialized): Promise<Serialized> {
    if (!this.#splitsLists || !Array.isArray(value) || typeof value[0] !== "object")
      return this.#dumpWhole(value);
    const items = previous?.items?.slice(0, value.length) ?? [];
    const dumping: Promise<void>[] = [];
    for (let index = 0; index < value.length; index++) {
      const item = items[index];
      if (item !== undefined && matchesCopy(item.saved, value[index])) continue;
      const saved = saveCopy(value[index]);
      const store = ({ parts: [list = ""] }: Serialized): void => {
        items[index] = itemOf(list.slice(1, -1), index, saved);
      };
      dumping.push(this.#dumpWhole([value[index]]).then(store));
    }
    await Promise.all(dumping);
    return { type: "json", encoding: "utf8", parts: partsOf(items), items };
  }

  load({ type, encoding, parts }: Serialized): Promise<unknown> {
    return this.#serde.loadsTyped(type, new Uint8Array(Buffer.from(parts.join(""), encoding)));
  }

  /** Like `load`, for a value that is likely to be dumped and loaded again. Each call gives a new copy. */
  async loadAndRemember(serialized: Serialized): Promise<unknown> {
    if (this.#splitsLists && serialized.items === undefined) split(serialized);
    const { items } = serialized;
    if (items === undefined) return this.load(serialized);
    const unknown = items.filter(({ isLoaded, saved }) => !isLoaded || saved === NOT_COPYABLE);
    const text = `[${unknown.map(({ part }) => part.slice(1)).join(",")}]`;
    const loaded: unknown[] = await this.#serde.loadsTyped("json", text);
    let next = 0;
    return items.map((item) => {
      if (item !== unknown[next]) return restoreCopy(item.saved);
      item.saved = saveCopy(loaded[next]);
      item.isLoaded = true;
      return loaded[next++];
    });
  }

  async #dumpWhole(value: unknown): Promise<Serialized> {
    const [type, bytes] = await this.#serde.dumpsTyped(value);
    const encoding = isUtf8(bytes) ? "utf8" : "base64";
    return { type, encoding, parts: [asBuffer(bytes).toString(encoding)] };
  }
}

function itemOf(text: string, index: number, saved: unknown): Item {
  return { part: (index === 0 ? "[" : ",") + text, saved, isLoaded: false };
}

function partsOf(items: readonly Item[]): string[] {
  return [...items.map(({ part }) => part), "]"];
}

/** Edits count characters, so a list is split only if its parts give exactly the stored text. */
function split(serialized: Serialized): void {
  const text = serialized.parts.join("");
  if (serialized.type !== "json" || !text.startsWith("[{")) return;
  const items = (JSON.parse(text) as unknown[]).map((item, index) =>
    itemOf(JSON.stringify(item), index, NOT_COPYABLE),
  );
  const parts = partsOf(items);
  if (parts.join("") === text) Object.assign(serialized, { parts, items });
}
