// Finds other people's home folders, whose names say who they are.

import { eachMatch, matchAt } from "./span.js";

const NAME = String.raw`[\p{L}\p{N}_.-]{1,64}`;
const SURNAMES = String.raw`(?: \p{Lu}[\p{L}.'-]{0,32}){1,2}`;
const HOMES = /(?:home|Users)[\\/]/g;
/** What stands before the word `home` or `Users`: the root, or a drive as Windows, WSL or Git Bash writes it. */
const ROOT =
  /(?<=(?:(?<![\w.~/-])|(?<=file:\/\/\/?))(\/|(?:\/mnt)?\/[a-z]\/(?=U)|[A-Za-z]:[\\/]{1,2}(?=U)))/y;
/** A name has a space only if the path goes on after it. */
const FOLDER = new RegExp(
  String.raw`home/${NAME}|Users[\\/]{1,2}${NAME}(?:(?<=\\${NAME}) ${NAME}(?=\\)|${SURNAMES}(?=[\\/]))?`,
  "uy",
);

const BEFORE_ROUTE =
  /(?:\b(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|[Rr]outes?|[Ee]ndpoint|[Pp]age|URL|url|href|to(?==)|Location|(?:[Rr]edirect|[Nn]avigate)[a-z]{0,3}(?: to)?)["']?[ :=({]{1,4}|(?:\b(?:app|router|axios|api|client|page)\.[a-z]{3,7}|\bfetch|@[A-Z][A-Za-z]{2,14})\()["'`]?$/;
const PAGE =
  /^\/(?:home|Users)\/(?:feed|index|dashboard|settings|profile|about|login|search|timeline|overview|welcome|inbox|notifications|list|new|edit|create|details|me|\d+|[\w-]+\.(?:html?|php|aspx?|[jt]sx?))\.?$/i;
const AFTER_ROUTE = /^(?:\?\w+=|\/[:{]| (?:route|page|endpoint|returns)\b)/;

/** Replaces each home folder. A web route such as `GET /home/feed` stays. */
export function withoutHomes(text: string, replacement: () => string): string {
  let [result, copied] = ["", 0];
  eachMatch(HOMES, text, ({ index }) => {
    const [root, folder] = [matchAt(ROOT, text, index)?.[1], matchAt(FOLDER, text, index)?.[0]];
    if (root === undefined || folder === undefined || index - root.length < copied) return;
    const [path, start, end] = [root + folder, index - root.length, index + folder.length];
    const isRoute =
      PAGE.test(path) ||
      AFTER_ROUTE.test(text.slice(end, end + 40)) ||
      BEFORE_ROUTE.test(text.slice(Math.max(0, start - 24), start));
    if (isRoute && root === "/") return;
    result += text.slice(copied, start) + replacement();
    copied = end;
  });
  return result + text.slice(copied);
}
