// Adds entries to hand-edited JSON, and removes exactly those bytes again. The parser's own `modify` reformats the
// neighbours of a change and drops their comments.
import { createScanner, getNodeValue, type Node } from "jsonc-parser";
import { parseJsonTree } from "../../projections/shared/json-text.js";
import { type Originals, refusal } from "./files.js";
import { lineEndOf } from "./text-file.js";

export type JsonPath = readonly (string | number)[];

const BLANK_FILE = "{}\n";
const LINE_WIDTH = 80;
const PLAIN_LIST = /^([^\r\n]*\[)((?:\r?\n[ \t]*"[^\r\n]*",?)+)\r?\n[ \t]*\](,?)/gm;

export class JsonDocument {
  #text: string;
  /** Null after an edit, until the text is parsed again. */
  #tree: Node | null = null;
  readonly #file: string;
  readonly #originals: Originals;
  /** The paths of the containers that this document has added itself. */
  readonly #added = new Set<string>();

  constructor(file: string, text: string, originals: Originals = {}) {
    if (text === "") this.#added.add(nameOf([]));
    this.#text = text || BLANK_FILE;
    this.#file = file;
    this.#originals = originals;
    if (this.#root.type !== "object") throw refusal(file, "does not hold a JSON object");
  }

  get #root(): Node {
    this.#tree ??= parseJsonTree(this.#text || BLANK_FILE, "INVALID_CONFIG", this.#file);
    return this.#tree;
  }

  get text(): string {
    return this.#text;
  }

  get(path: JsonPath): unknown {
    const node = this.#node(path);
    // The parser's objects have no prototype, which would make them unequal to any other.
    return node && JSON.parse(JSON.stringify(getNodeValue(node)));
  }

  /** Adds a property, or with a number as the last step an item at the end. It adds the containers too. */
  add(path: JsonPath, value: unknown): void {
    const [above, step] = [path.slice(0, -1), path.at(-1)];
    const type = typeof step === "number" ? "array" : "object";
    const parent = this.#node(above);
    if (parent === undefined) {
      this.add(above, type === "array" ? [value] : { [step as string]: value });
      return;
    }
    if (parent.type !== type) throw refusal(this.#file, `has a "${above.join(".")}" that is not an ${type}`);

    const [open, close] = [parent.offset + 1, endOf(parent) - 1];
    const inside = this.#text.slice(open, close);
    const last = parent.children?.at(-1);
    const end = open + inside.trimEnd().length;
    const { prefix, closing, body } = this.#layout(parent, value);
    const entry = `${prefix}${type === "array" ? "" : `${JSON.stringify(step)}: `}${body}`;
    if (end === open) {
      if (!this.#added.has(nameOf(above))) this.#originals[nameOf(above)] = inside;
      this.#splice(open, close, entry + closing);
    } else if (last === undefined || this.#commaAfter(last) !== null) {
      this.#splice(end, end, last === undefined ? entry : `${entry},`);
    } else {
      this.#splice(endOf(last), end, `,${this.#text.slice(endOf(last), end)}${entry}`);
    }
  }

  /** Removes an entry, and each container above it that is left empty and was not there before. */
  remove(path: JsonPath): void {
    const found = this.#node(path) as Node;
    const entry = found.parent?.type === "property" ? found.parent : found;
    const siblings = entry.parent?.children ?? [];
    const [previous, next] = [-1, 1].map((step) => siblings[siblings.indexOf(entry) + step]);
    const comma = this.#commaAfter(entry) ?? (previous && this.#commaAfter(previous)) ?? null;
    // Without the white space before it, a sibling on its line would join a comment on the line above.
    const sharesLine = next !== undefined && !this.#text.slice(endOf(entry), next.offset).includes("\n");
    const start = sharesLine ? entry.offset : this.#text.slice(0, entry.offset).trimEnd().length;
    const cuts: [number, number][] = [[start, endOf(entry)]];
    if (comma !== null) cuts.push([comma, comma + 1]);
    for (const [from, to] of cuts.sort(([one], [other]) => other - one)) this.#splice(from, to, "");
    this.#prune(path.slice(0, -1));
  }

  #prune(path: JsonPath): void {
    const node = this.#node(path) as Node;
    const [open, close] = [node.offset + 1, endOf(node) - 1];
    if (this.#text.slice(open, close).trim() !== "") return;
    const original = this.#originals[nameOf(path)];
    delete this.#originals[nameOf(path)];
    if (original === undefined && path.length > 0) this.remove(path);
    else this.#splice(open, close, original ?? "");
    if (original === undefined && path.length === 0 && this.#text.trim() === BLANK_FILE.trim())
      this.#text = "";
  }

  /** Matches the container's layout: separate lines with the file's indentation, or all on one line. */
  #layout(parent: Node, value: unknown): { prefix: string; body: string; closing: string } {
    const text = this.#text;
    const last = parent.children?.at(-1);
    if (last !== undefined && !text.slice(parent.offset, endOf(parent)).includes("\n"))
      return { prefix: " ", body: JSON.stringify(value), closing: "" };
    const indentAt = ({ offset }: Node): string =>
      /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";
    const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const isOwnLine = last !== undefined && text.slice(parent.offset, last.offset).includes("\n");
    const prefix = lineEndOf(text) + (isOwnLine ? indentAt(last) : indentAt(parent) + unit);
    const body = withShortLists(JSON.stringify(value, null, unit).replaceAll("\n", prefix));
    return { prefix, body, closing: lineEndOf(text) + indentAt(parent) };
  }

  #commaAfter(node: Node): number | null {
    const scanner = createScanner(this.#text, true);
    scanner.setPosition(endOf(node));
    scanner.scan();
    return this.#text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : null;
  }

  #node(path: JsonPath): Node | undefined {
    return path.reduce<Node | undefined>((node, step) => {
      if (typeof step === "number") return node?.type === "array" ? node.children?.[step] : undefined;
      const matches =
        node?.type === "object" ? node.children?.filter(({ children }) => children?.[0]?.value === step) : [];
      if (matches?.[1] !== undefined) throw refusal(this.#file, `has the key "${step}" twice`);
      return matches?.[0]?.children?.[1];
    }, this.#root);
  }

  #splice(from: number, to: number, replacement: string): void {
    this.#text = this.#text.slice(0, from) + replacement + this.#text.slice(to);
    this.#tree = null;
  }
}

/** Puts a list of plain values on one line where it fits, as Prettier would. */
function withShortLists(json: string): string {
  return json.replace(PLAIN_LIST, (whole, start: string, items: string, comma: string) => {
    const line = `${start}${items.trim().replace(/\r?\n[ \t]*/g, " ")}]${comma}`;
    return line.length <= LINE_WIDTH ? line : whole;
  });
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

function nameOf(path: JsonPath): string {
  return `/${path.join("/")}`;
}
