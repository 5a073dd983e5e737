import { existsSync, readFileSync, writeFileSync } from "node:fs";

export const isUpdating = process.argv.includes("--update");

export function reportStale(what: string, script: string): void {
  console.error(`${what} is out of date. If the change is meant, run: npm run ${script} -- --update`);
  process.exitCode = 1;
}

/** Fails the script unless the file holds `text`. With `--update`, writes it. */
export function holdFile(path: string, text: string, script: string): void {
  if (isUpdating) writeFileSync(path, text);
  else if (!existsSync(path) || readFileSync(path, "utf8") !== text) reportStale(path, script);
}
