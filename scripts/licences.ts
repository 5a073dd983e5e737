import * as fs from "node:fs";
import { join } from "node:path";

const PACKAGE = /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;

/** A bundle holds other people's code, so it carries their licences. */
export function licencesOf(modules: readonly string[]): string {
  const packages = new Set(modules.flatMap((id) => PACKAGE.exec(id)?.[0] ?? []));
  const notices = [...packages].sort().map((folder) => {
    const file = fs.readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    if (file === undefined) throw new Error(`${folder} has no licence file.`);
    return `== ${folder.replace(/^.*node_modules./, "")} ==\n\n${fs.readFileSync(join(folder, file), "utf8")}`;
  });
  return notices.join("\n");
}
