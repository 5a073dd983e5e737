// What a bridge to IRC has sent, and how text changes on its way to and from a channel.

import type { Projection } from "../kernel/projection.js";
import { clip } from "../kernel/text.js";
import { defineIndex } from "../shared/projections.js";
import { type Index, rowKind } from "../shared/rows.js";
import { BridgeAdvanced, BridgeOpened } from "./events.js";

/** Counts of one message's lines. */
export interface Progress {
  readonly begun: number;
  readonly confirmed: number;
}

const OPENINGS = rowKind<string>("opening");
const PROGRESS = rowKind<Progress, [bridge: string, message: string]>("progress");

/** A line has 512 bytes, which also hold the bridge's address, the channel and the sender. */
const MAX_TEXT_BYTES = 220;
const MAX_SENDER_LENGTH = 30;

/** Colours with their numbers, and the other marks of style. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: IRC writes styles as control characters.
const STYLE = /\x03(?:\d\d?(?:,\d\d?)?)?|\x04(?:[\da-f]{6}(?:,[\da-f]{6})?)?|[\x02\x0f\x11\x16\x1d-\x1f]/gi;
const CONTROL = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

export const bridges: Projection<unknown, "keyed"> = defineIndex({
  name: "cairn.index.bridges",
  events: [BridgeOpened, BridgeAdvanced],
  apply: (rows, event) => {
    if (event.type === "_bridge.advanced") {
      const { bridge, message, begun, confirmed } = event.data;
      PROGRESS.set(rows, [bridge, message], { begun, confirmed });
    } else if (!isOpened(rows, event.data.bridge)) OPENINGS.set(rows, event.data.bridge, event.id);
  },
});

export function isOpened(rows: Index, bridge: string): boolean {
  return OPENINGS.get(rows, bridge) !== undefined;
}

/** Null for a message from before the bridge was opened, which the channel must not get. */
export function progressOf(rows: Index, bridge: string, message: string): Progress | null {
  if (message < (OPENINGS.get(rows, bridge) ?? "")) return null;
  return { begun: 0, confirmed: 0, ...PROGRESS.get(rows, [bridge, message]) };
}

export function plainText(text: string): string {
  return text.replace(STYLE, "").replace(CONTROL, " ").trimEnd();
}

function utf8Length(character: string): number {
  const point = character.codePointAt(0) as number;
  return point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
}

/** Breaks after a space where there is one, and never inside a character. */
function* wrap(line: string): Generator<string> {
  for (let start = 0; start < line.length; ) {
    let [piece, bytes] = ["", 0];
    for (const character of line.slice(start, start + MAX_TEXT_BYTES + 1)) {
      bytes += utf8Length(character);
      if (bytes > MAX_TEXT_BYTES) break;
      piece += character;
    }
    if (bytes > MAX_TEXT_BYTES) piece = piece.slice(0, piece.lastIndexOf(" ") + 1) || piece;
    start += piece.length;
    if (piece.trim() !== "") yield piece.trimEnd();
  }
}

/** Each line starts with the sender, so that no text can pass for a command to the server, a client or a bot. */
export function channelLines(from: string, text: string): string[] {
  const sender = clip(plainText(from), MAX_SENDER_LENGTH);
  return text
    .split(/[\r\n]/)
    .flatMap((line) => [...wrap(plainText(line))].map((part) => `<${sender}> ${part}`));
}
