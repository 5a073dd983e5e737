import { EXIT_STATUS, toCairnError } from "../../projections/kernel/errors.js";
import { executeCommand } from "./execute.js";
import { parseArguments } from "./parse.js";
import { printError } from "./print.js";

/** Returns the exit status. */
export async function main(args: readonly string[]): Promise<number> {
  try {
    const request = await parseArguments(args);
    if (request !== null && typeof request !== "function") return await executeCommand(request);
    await request?.();
    return 0;
  } catch (thrown) {
    const error = toCairnError(thrown);
    const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
    printError(error, own.includes("--json"));
    return EXIT_STATUS[error.code];
  }
}
