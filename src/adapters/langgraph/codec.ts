// Values to text and back, through the saver's serializer. Of a list, only the items that changed go through it.
import { isUtf8 } from "node:buffer";
import type { SerializerProtocol } from "@langchain/langgraph-checkpoint";
import { isTwin, NO_TWIN, twinOf } from "./twins.js";

/** How to read a text: the serializer's name for it, and how its bytes became text. */
export interface Format {
  readonly type: string;
  readonly encoding: "utf8" | "base64";
}

export interface Serialized extends Format {
  readonly text: string;
  /** Of a list of objects. It is only a cache. */
  items?: readonly Item[] | undefined;
}

interface Item {
  readonly text: string;
  /** A private copy of a value that `text` stands for. */
  twin: unknown;
  /** Whether that value came from the serializer, which may give less than it was given. */
  isLoaded: boolean;
}

const JSON_TEXT: Format = { type: "json", encoding: "utf8" };

export class Codec {
  readonly #serde: SerializerProtocol;
  readonly #splitsLists: boolean;

  /** Only LangGraph's own serializer is known to write a list as its items with commas between. */
  constructor(serde: SerializerProtocol, splitsLists: boolean) {
    this.#serde = serde;
    this.#splitsLists = splitsLists;
  }

  /** It is done with `value` before it first waits, so the graph may go on to change that. */
  async dump(value: unknown, previous?: Serialized): Promise<Serialized> {
    if (!this.#splitsLists || !Array.isArray(value) || typeof value[0] !== "object")
      return this.#dumpWhole(value);
    const known = previous?.items ?? [];
    const items = known.slice(0, value.length);
    const dumping: Promise<void>[] = [];
    for (let index = 0; index < value.length; index++) {
      const item = known[index];
      if (item !== undefined && isTwin(item.twin, value[index])) continue;
      const twin = twinOf(value[index]);
      const store = ({ text }: Serialized): void => {
        items[index] = { text: text.slice(1, -1), twin, isLoaded: false };
      };
      dumping.push(this.#dumpWhole([value[index]]).then(store));
    }
    if (previous !== undefined && dumping.length === 0 && value.length === known.length) return previous;
    await Promise.all(dumping);
    return { ...JSON_TEXT, text: `[${items.map(({ text }) => text).join(",")}]`, items };
  }

  load({ type, encoding, text }: Serialized): Promise<unknown> {
    const bytes = Buffer.from(text, encoding);
    return this.#serde.loadsTyped(type, new Uint8Array(bytes));
  }

  /** Like `load`, for a value that is likely to be dumped and loaded again. Each call gives a new copy. */
  async loadAndRemember(serialized: Serialized): Promise<unknown> {
    const { type, text } = serialized;
    if (this.#splitsLists && type === "json" && text.startsWith("[{")) serialized.items ??= itemsOf(text);
    if (serialized.items === undefined) return this.load(serialized);
    const loaded: unknown[] = [];
    for (const item of serialized.items)
      loaded.push(item.isLoaded && item.twin !== NO_TWIN ? twinOf(item.twin) : await this.#loadItem(item));
    return loaded;
  }

  async #loadItem(item: Item): Promise<unknown> {
    const [value] = await this.#serde.loadsTyped("json", `[${item.text}]`);
    item.twin = twinOf(value);
    item.isLoaded = true;
    return value;
  }

  async #dumpWhole(value: unknown): Promise<Serialized> {
    const [type, bytes] = await this.#serde.dumpsTyped(value);
    const encoding = isUtf8(bytes) ? "utf8" : "base64";
    return {
      type,
      encoding,
      text: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString(encoding),
    };
  }
}

function itemsOf(list: string): Item[] {
  return (JSON.parse(list) as unknown[]).map((item) => ({
    text: JSON.stringify(item),
    twin: NO_TWIN,
    isLoaded: false,
  }));
}
