// A signed note of a chain's newest seal, which covers every commit before it. Unlike a checkpoint, it costs the
// same to make and to check however long the chain is. It names its own key, so that anyone can check it.
import type { Head } from "./seal.js";
import { parseNote, parsePublicKey, type SigningKey, signerOf, signNote } from "./signed-note.js";

export type Mark = Pick<Head, "number" | "seal">;

export interface SignedHead extends Mark {
  readonly chain: string;
  readonly signer: string;
  readonly text: string;
}

const BODY = /^cairn head 1\n(\S+)\n(0|[1-9]\d{0,14})\n([0-9a-f]{64})\n(\S+)\n$/;

export function signHead(chain: string, { number, seal }: Mark, key: SigningKey): SignedHead {
  const signer = key.publicKey.text;
  const text = signNote(`cairn head 1\n${chain}\n${number}\n${seal}\n${signer}\n`, key);
  return { chain, number, seal, signer, text };
}

/** Null unless it is a head of this chain, with a good signature by the key that it names. */
export function parseSignedHead(chain: string, text: string): SignedHead | null {
  const note = parseNote(text);
  const [, named, number, seal = "", signer = ""] = BODY.exec(note?.text ?? "") ?? [];
  const key = parsePublicKey(signer);
  const isGood = note !== null && key !== null && named === chain && signerOf(note, [key]) === key;
  return isGood ? { chain, number: Number(number), seal, signer, text } : null;
}
