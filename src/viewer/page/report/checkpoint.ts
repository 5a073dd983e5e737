// Checks that the checkpoint is signed by its key, and covers exactly these chains.
import type { Embedded } from "../../../features/report/html.js";
import { type PageCommit, PageDamage } from "./chains.js";
import { base64Bytes, fromHex, sha256, toBase64, toHex, utf8 } from "./crypto.js";

const NOTE = /^(cairn\/.*?\n)\n— cairn (\S+)\n/gms;
const KEY_ID_BYTES = 4;
const ED25519 = 1;

/** The Merkle root of RFC 6962. An odd node at the end of a level moves up as it is. */
async function rootOf(commits: readonly PageCommit[]): Promise<Uint8Array> {
  let level = await Promise.all(commits.map(({ seal }) => sha256(Uint8Array.of(0, ...fromHex(seal)))));
  while (level.length > 1) {
    const below = level;
    const parents = Array.from({ length: Math.ceil(below.length / 2) }, (_, index) => {
      const [left, right] = below.slice(2 * index, 2 * index + 2) as [(typeof below)[0], (typeof below)[0]?];
      return right === undefined ? left : sha256(Uint8Array.of(1, ...left, ...right));
    });
    level = await Promise.all(parents);
  }
  return level[0] as Uint8Array;
}

export async function requireSigned(
  chains: readonly (readonly PageCommit[])[],
  { checkpoint, key }: NonNullable<Embedded["signature"]>,
): Promise<void> {
  const bodies: string[] = [];
  for (const commits of chains)
    bodies.push(`cairn/${commits[0]?.chain}\n${commits.length}\n${toBase64(await rootOf(commits))}\n`);
  const tie = bodies.length === 1 ? "" : `with ${toBase64(await sha256(utf8(bodies.join(""))))}\n`;
  // The whole text is matched, so that no other key can be shown beside the one that is used.
  const [, id, encoded = ""] = /^cairn\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})$/.exec(key) ?? [];
  const typedKey = base64Bytes(encoded);
  const digest = await sha256(Uint8Array.of(...utf8("cairn\n"), ...typedKey));
  if (id !== toHex(digest.slice(0, KEY_ID_BYTES)) || typedKey[0] !== ED25519)
    throw new PageDamage("The signer's key was edited.");
  const rawKey = typedKey.slice(1);
  const publicKey = await crypto.subtle.importKey("raw", rawKey, "Ed25519", false, ["verify"]);
  const notes = [...checkpoint.matchAll(NOTE)];
  for (const [index, body] of bodies.entries()) {
    const [, text, signature = ""] = notes[index] ?? [];
    if (text !== body + tie)
      throw new PageDamage(
        "These are not the chains that were signed: one was rewritten, cut short, added or taken out.",
      );
    const bytes = base64Bytes(signature);
    const holds = await crypto.subtle.verify("Ed25519", publicKey, bytes.slice(KEY_ID_BYTES), utf8(text));
    if (!holds || toHex(bytes.slice(0, KEY_ID_BYTES)) !== id)
      throw new PageDamage(
        "The signature is wrong, so the checkpoint or the key was changed after the signing.",
      );
  }
}
