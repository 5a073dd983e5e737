// Cairn's lines go at the top of a shell hook, which may end in `exit` or `exec`. Any other hook is moved aside and called.
import { existsSync, lstatSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { shellWords } from "../../../../projections/kernel/text.js";
import { isExecutable, readForSearch, refusal } from "../../../platform/files.js";
import { type Launcher, programsOf } from "./launcher.js";
import type { Piece, Script } from "./piece.js";
import { blockPiece, markedRange } from "./text-pieces.js";

const MARKERS = { begin: "# cairn:begin", end: "# cairn:end" };
const SHEBANG = "#!/bin/sh\n";
const ASIDE = ".before-cairn";

/** `folder` is where git looks for hooks. */
export function gitHookPieces(folder: string, launcher: Launcher): Piece[] {
  // Husky rewrites that folder at every install, and runs the scripts one level up with `sh`.
  const isHusky = basename(folder) === "_" && existsSync(join(folder, "h"));
  const piece = (name: string, lines: string): Piece =>
    hookPiece(join(isHusky ? dirname(folder) : folder, name), lines, isHusky);
  return [
    piece("post-commit", ifInstalled(launcher, "hook git </dev/null")),
    piece("pre-push", gateLines(launcher)),
  ];
}

/** Runs the gate on each pushed commit, skipping deletions. Then passes the list of refs on to the rest of the hook. */
function gateLines(launcher: Launcher): string {
  return `cairn_refs=$(cat)
for cairn_head in $(echo "$cairn_refs" | cut -d ' ' -f 2 | grep -v '^0*$' | sort -u); do
${ifInstalled(launcher, 'audit gate --head "$cairn_head" || exit').replace(/^/gm, "  ")}
done
[ -z "$cairn_refs" ] || exec <<CAIRN
$cairn_refs
CAIRN`;
}

function ifInstalled(launcher: Launcher, args: string): string {
  const branches = programsOf(launcher).map((program) => {
    const script = /^node (.*)/s.exec(program)?.[1];
    return `if ${script ? `[ -f ${script} ]` : `command -v ${program} >/dev/null`}; then ${program} ${args}`;
  });
  return `${branches.join("\nel")}\nfi`;
}

function hookPiece(path: string, lines: string, isHusky: boolean): Piece {
  const asidePath = path + ASIDE;
  const mustMoveAside = isForeign(path, isHusky);
  const hasAside = lstatSync(asidePath, { throwIfNoEntry: false }) !== undefined;
  const body =
    mustMoveAside || hasAside ? `${lines}\nif [ -x "$0${ASIDE}" ]; then exec "$0${ASIDE}" "$@"; fi` : lines;
  const block = `${MARKERS.begin}\n${body}\n${MARKERS.end}\n`;
  return {
    ...blockPiece("hooks", path, MARKERS, body),
    // `doctor` runs only Cairn's lines, since the rest of the file is the user's and could do anything.
    command: ["sh", "-c", lines],
    script: { asidePath, mustMoveAside, obstacle: obstacleIn(path, isHusky) },
    put: (text, originals) => {
      if (markedRange(path, text, MARKERS) !== null) return text;
      if (mustMoveAside && hasAside)
        throw refusal(asidePath, "is where another hook would have to go", "Delete or rename it.");
      if (text === SHEBANG) originals.shebang = "";
      const first = /^#!.*\n/.exec(text || SHEBANG)?.[0] ?? "";
      return first + block + text.slice(first.length);
    },
    take: (text, originals) => {
      const [from, to] = markedRange(path, text, MARKERS) as [number, number];
      const left = text.slice(0, from) + text.slice(to).replace(/^\r?\n/, "");
      return left === SHEBANG && originals.shebang === undefined ? "" : left;
    },
  };
}

function obstacleIn(path: string, isHusky: boolean): Script["obstacle"] {
  const text = readForSearch(path);
  if (!text.includes(MARKERS.begin)) return null;
  if (!isHusky && !isExecutable(statSync(path)))
    return { problem: "is not executable, so git skips it", fix: shellWords(["chmod", "+x", path]) };
  if (text.includes(`${MARKERS.begin}\r`))
    return { problem: "has CRLF line ends, which a shell cannot run", fix: "Save it with LF line ends." };
  if (/^exit\b|^exec [^\d<>]/m.test(text.slice(0, text.indexOf(MARKERS.begin))))
    return { problem: "comes after the script has ended", fix: "Move Cairn's lines to the top." };
  return null;
}

/** A link, a program in another language, or a hook that is turned off. */
function isForeign(path: string, isHusky: boolean): boolean {
  const file = lstatSync(path, { throwIfNoEntry: false });
  if (file === undefined) return false;
  if (!file.isFile()) return true;
  const text = readForSearch(path);
  if (text.includes(MARKERS.begin)) return false;
  const isShell = text.startsWith("#!") ? /^#!.*\b(?:ba|da|k|z)?sh\b.*\n/.test(text) : !text.includes("\0");
  return !isShell || !(isHusky || isExecutable(file));
}
