// The signing key, and its last checkpoints. Both are kept outside the repository, where a rewrite cannot reach them.

import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { CairnError, messageOf } from "../../../projections/kernel/errors.js";
import { type Checkpoint, parseCheckpoint } from "../../engine/log/checkpoint.js";
import { sha256Hex } from "../../engine/log/digest.js";
import { newSigningKey, parseSigningKey, type SigningKey } from "../../engine/log/signed-note.js";
import { localDisk } from "../../engine/stores/file/disk.js";
import { catching } from "../../engine/stores/file/errno.js";

export const KEY_NAME = "cairn";

function configPath(name: string): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "cairn", name);
}

/** `CAIRN_SIGNING_KEY`, else the user's own key, if there is one yet. */
export function existingSigningKey(): SigningKey | null {
  const given = process.env.CAIRN_SIGNING_KEY;
  const path = configPath("signing.key");
  // CI sets a missing secret to "". That must be an error, since nobody would trust a newly made key.
  const text = given ?? readIfPresent(path);
  if (text === null) return null;
  const key = parseSigningKey(text.trim());
  if (key !== null) return key;
  throw new CairnError(
    "INVALID_CONFIG",
    `${given === undefined ? path : "CAIRN_SIGNING_KEY"} ${text.trim() === "" ? "is empty" : "is not a signing key"}.`,
    "It must be the whole line that begins PRIVATE+KEY+. To make one: cairn audit key --new",
  );
}

export function signingKey(): SigningKey {
  const existing = existingSigningKey();
  if (existing !== null) return existing;
  inConfig(() => {
    // Some people keep their home folder in git.
    localDisk.place(configPath(".gitignore"), "*\n");
    const content = `${newSigningKey(KEY_NAME).text}\n`;
    localDisk.place(configPath("signing.key"), content, { keepsFirst: true, flush: true });
  });
  return existingSigningKey() as SigningKey;
}

/** Where the last checkpoint of a ledger's logs is remembered. Null for a key from the environment, as in CI. */
export function lastSignedPath(ledger: string, logs: readonly string[]): string | null {
  if (process.env.CAIRN_SIGNING_KEY !== undefined) return null;
  return configPath(join("signed", `${sha256Hex(ledger).slice(0, 16)}.${logs.join(".")}`));
}

export function lastSigned(path: string): Checkpoint | null {
  const text = readIfPresent(path);
  return text === null ? null : parseCheckpoint(text, path);
}

function readIfPresent(path: string): string | null {
  return existsSync(path) ? inConfig(() => readFileSync(path, "utf8")) : null;
}

export function rememberSigned(path: string, { text }: Checkpoint): Promise<void> {
  return inConfig(() => localDisk.publish(path, text));
}

function inConfig<Result>(action: () => Result): Result {
  return catching(action, (cause) => {
    const hint = "Point XDG_CONFIG_HOME at a folder that you may use, or give a key in CAIRN_SIGNING_KEY.";
    throw new CairnError("INVALID_CONFIG", `Cannot use ${configPath("")}: ${messageOf(cause)}.`, hint, cause);
  });
}
