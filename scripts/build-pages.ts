// Each page is one file with its script and its styles, under a policy that lets nothing else load or run.

import { hash } from "node:crypto";
import * as fs from "node:fs";
import { build } from "rolldown";
import { writeGenerated } from "./generate.js";
import { licencesOf } from "./licences.js";

const SOURCES = "src/viewer/page";
const PAGES = {
  view: { title: "Cairn", connect: "'self'", notice: "This page needs JavaScript." },
  report: {
    title: "Cairn report",
    connect: "'none'",
    notice: "Nothing is verified yet. If this stays, the file was cut short or edited, or JavaScript is off.",
  },
};
const ICON = `<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24' fill='#2f6f5e'><ellipse cx='12' cy='19' rx='10' ry='4'/><ellipse cx='11' cy='11' rx='7' ry='3'/><ellipse cx='12' cy='4.5' rx='4' ry='2.5'/></svg>`;

export async function buildPages(): Promise<void> {
  const style = ["base", "panels", "charts"]
    .map((name) => fs.readFileSync(`${SOURCES}/${name}.css`, "utf8"))
    .join("");
  for (const [name, { title, connect, notice }] of Object.entries(PAGES)) {
    const { output } = await build({
      input: `${SOURCES}/${name}/main.tsx`,
      platform: "browser",
      tsconfig: `${SOURCES}/tsconfig.json`,
      resolve: { extensionAlias: { ".js": [".ts", ".tsx", ".js"] } },
      write: false,
      output: { format: "esm", minify: true, codeSplitting: false },
    });
    const [{ code, moduleIds }] = output;
    // In a script element, only these can change how the rest of the page is parsed.
    const script = code.replace(/<(?=!--|\/?script)/gi, "\\x3c");
    const policy = [
      "default-src 'none'",
      `script-src 'sha256-${hash("sha256", script, "base64")}'`,
      "style-src 'unsafe-inline'",
      "img-src data:",
      `connect-src ${connect}`,
      "base-uri 'none'",
      "form-action 'none'",
    ];
    const lines = [
      '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
      `<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">`,
      '<meta name="viewport" content="width=device-width, initial-scale=1">',
      `<title>${title}</title>`,
      `<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">`,
      // The notice comes early, so that it shows in a file that was cut short. The script removes it.
      `<p id="notice">${notice}</p>\n<div id="page"></div>`,
      `<!--\n${licencesOf(moduleIds).replaceAll("-->", "->")}\n-->`,
      `<style>${style}</style>`,
      `<script type="module">${script}</script>\n`,
    ];
    writeGenerated(`${name}-page`, `export const PAGE: string = ${JSON.stringify(lines.join("\n"))};`);
  }
}
