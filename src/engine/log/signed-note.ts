// A C2SP signed note: text, an empty line, and lines of `— <name> <base64 of key id and Ed25519 signature>`.
import {
  createPrivateKey,
  createPublicKey,
  hash,
  type KeyObject,
  randomBytes,
  sign,
  verify,
} from "node:crypto";

/** `<name>+<id>+<base64 of 0x01 and the public key>` */
export interface PublicKey {
  readonly text: string;
  readonly name: string;
  readonly id: Buffer;
  readonly key: KeyObject;
}

/** `PRIVATE+KEY+<name>+<id>+<base64 of 0x01 and the seed>` */
export interface SigningKey {
  readonly text: string;
  readonly secret: KeyObject;
  readonly publicKey: PublicKey;
}

export interface SignedNote {
  /** With its final line feed. Do not trust it before calling `signerOf`. */
  readonly text: string;
  readonly signatures: readonly { readonly name: string; readonly bytes: Buffer }[];
}

const ED25519 = Buffer.of(1);
const KEY_BYTES = 32;
const ID_BYTES = 4;
const MAX_SIGNATURES = 100;
const SIGNING_PREFIX = "PRIVATE+KEY+";
/** What DER puts before a raw key. */
const SPKI = Buffer.from("302a300506032b6570032100", "hex");
const PKCS8 = Buffer.from("302e020100300506032b657004220420", "hex");

/** Null unless the text is exactly what encoding gives, since `Buffer` skips what it cannot read. */
export function fromBase64(text: string): Buffer | null {
  const bytes = Buffer.from(text, "base64");
  return bytes.toString("base64") === text ? bytes : null;
}

function splitKey(text: string): { readonly name: string; readonly raw: Buffer } | null {
  const [, name, encoded = ""] = /^([^\s+]+)\+[0-9a-f]{8}\+(\S+)$/.exec(text) ?? [];
  const bytes = fromBase64(encoded);
  const isEd25519 = bytes?.length === KEY_BYTES + 1 && bytes[0] === ED25519[0];
  return name !== undefined && isEd25519 ? { name, raw: bytes.subarray(1) } : null;
}

function joinKey(name: string, id: Buffer, raw: Buffer): string {
  return `${name}+${id.toString("hex")}+${Buffer.concat([ED25519, raw]).toString("base64")}`;
}

function publicKeyOf(name: string, raw: Buffer): PublicKey {
  const digest = hash("sha256", Buffer.concat([Buffer.from(`${name}\n`), ED25519, raw]), "buffer");
  const id = digest.subarray(0, ID_BYTES);
  const key = createPublicKey({ key: Buffer.concat([SPKI, raw]), format: "der", type: "spki" });
  return { text: joinKey(name, id, raw), name, id, key };
}

export function newSigningKey(name: string, seed: Buffer = randomBytes(KEY_BYTES)): SigningKey {
  const secret = createPrivateKey({ key: Buffer.concat([PKCS8, seed]), format: "der", type: "pkcs8" });
  const raw = createPublicKey(secret).export({ format: "der", type: "spki" }).subarray(SPKI.length);
  const publicKey = publicKeyOf(name, raw);
  return { text: SIGNING_PREFIX + joinKey(name, publicKey.id, seed), secret, publicKey };
}

export function parsePublicKey(text: string): PublicKey | null {
  const parts = splitKey(text);
  const key = parts && publicKeyOf(parts.name, parts.raw);
  return key?.text === text ? key : null;
}

export function parseSigningKey(text: string): SigningKey | null {
  const parts = splitKey(text.slice(SIGNING_PREFIX.length));
  const key = parts && newSigningKey(parts.name, parts.raw);
  return key?.text === text ? key : null;
}

export function signNote(text: string, { secret, publicKey: { name, id } }: SigningKey): string {
  return `${text}\n— ${name} ${Buffer.concat([id, sign(null, Buffer.from(text), secret)]).toString("base64")}\n`;
}

export function parseNote(note: string): SignedNote | null {
  const split = note.lastIndexOf("\n\n");
  const lines = note.slice(split + 2, -1).split("\n", MAX_SIGNATURES + 1);
  const isPlain = note.isWellFormed() && !/[^\n -\uffff]/.test(note);
  if (!isPlain || split === -1 || !note.endsWith("\n") || lines.length > MAX_SIGNATURES) return null;
  const signatures = lines.flatMap((line) => {
    const [, name, encoded = ""] = /^— ([^\s+]+) (\S+)$/.exec(line) ?? [];
    const bytes = fromBase64(encoded);
    return name !== undefined && bytes !== null && bytes.length > ID_BYTES ? [{ name, bytes }] : [];
  });
  return signatures.length === lines.length ? { text: note.slice(0, split + 1), signatures } : null;
}

/** The first of `known` that signed the note. A bad signature by any of them makes it forged. */
export function signerOf(
  { text, signatures }: SignedNote,
  known: readonly PublicKey[],
): PublicKey | "unknown" | "forged" {
  let signer: PublicKey | undefined;
  for (const { name, bytes } of signatures) {
    const key = known.find(
      (candidate) => candidate.name === name && candidate.id.equals(bytes.subarray(0, ID_BYTES)),
    );
    if (key !== undefined && !verify(null, Buffer.from(text), key.key, bytes.subarray(ID_BYTES)))
      return "forged";
    signer ??= key;
  }
  return signer ?? "unknown";
}
