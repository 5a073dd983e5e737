import { homedir } from "node:os";
import { join } from "node:path";
import { sha256Hex } from "../../engine/log/digest.js";

/** A file in the user's state folder, for data about a folder that cannot be kept in that folder. */
export function stateFile(name: string, about: string): string {
  const state = process.env.XDG_STATE_HOME || join(homedir(), ".local/state");
  return join(state, "cairn", `${sha256Hex(about).slice(0, 16)}-${name}`);
}
