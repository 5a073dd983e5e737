import * as fs from "node:fs";
import { CairnError, messageOf } from "../../projections/kernel/errors.js";
import { randomDigits } from "../engine/log/ids.js";
import { localDisk, PRIVATE_FILE } from "../engine/stores/file/disk.js";

export type Write = (content: Uint8Array | string) => void;

/** Writes a file atomically. It replaces an existing file only if that begins with `opening`. */
export async function writeOutputFile<Result>(
  path: string,
  opening: string,
  produce: (write: Write) => Result | Promise<Result>,
): Promise<Result> {
  const temporary = `${path}.${randomDigits(8)}.tmp`;
  const file = orRefuse(path, () => {
    const stats = fs.statSync(path, { throwIfNoEntry: false });
    const begins = (): string => Buffer.from(localDisk.readRange(path, 0, opening.length)).toString();
    if (stats !== undefined && !(stats.isFile() && opening.startsWith(begins())))
      throw new Error("something of another kind is there already");
    return fs.openSync(temporary, "wx", PRIVATE_FILE);
  });
  try {
    const result = await produce((content) => orRefuse(path, () => fs.writeFileSync(file, content)));
    orRefuse(path, () => {
      fs.fdatasyncSync(file);
      fs.renameSync(temporary, path);
    });
    return result;
  } finally {
    fs.closeSync(file);
    localDisk.remove(temporary);
  }
}

function orRefuse<Result>(path: string, action: () => Result): Result {
  try {
    return action();
  } catch (cause) {
    throw new CairnError(
      "INVALID_INPUT",
      `${path} cannot be written: ${messageOf(cause)}.`,
      "Give another path.",
      cause,
    );
  }
}
