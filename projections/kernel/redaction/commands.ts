// Finds the secrets that programs take as arguments, where no name marks them.

import { ARGUMENT, eachMatch, matchAt, type Span, spanOf } from "./span.js";
import { isPlaceholder, isReference, looksGenerated } from "./values.js";

const MAX_COMMAND_LENGTH = 400;
const STORES_SECRET = "secrets? (?:set|put|create|add)|env add|put-parameter";

/** For each flag that takes a secret, the commands in which it does. */
const FLAGS: ReadonlyMap<string, RegExp> = new Map(
  Object.entries({
    "-p": "(?:docker|podman|buildah|skopeo|oras|registry|az|acr|oc|cf) login|mongo(?:sh|dump|restore|export|import)?|twine|cqlsh|cypher-shell|security|sshpass(?= $)",
    "-P": "sqlcmd|bcp|isql|zip|unzip|mosquitto_[ps]ub|ipmitool|ssh-keygen|security",
    "-a": "redis-cli|valkey-cli",
    "-w": "ldap[a-z]{3,7}|add-(?:generic|internet)-password",
    "-k": "nuget|openssl|security",
    "-N": "ssh-keygen",
    "-b": STORES_SECRET,
    "--body": STORES_SECRET,
    "--value": STORES_SECRET,
    "--secret-string": "secretsmanager",
  }).map(([flag, commands]) => [flag, new RegExp(String.raw`\b(?:${commands})(?: |$)`)]),
);
/** These take the password with no space after `-p`. With one, the next word is something else. */
const ATTACHED = /\b(?:mysql[a-z]{0,6}|mariadb(?:-[a-z]{1,8})?|7z[az]?|rar|unrar|sshpass) /;
const TAKES_LOGIN = /\b(?:curl|https?|xh|lftp|smbclient|rpcclient) /;
const FLAG =
  /[ \t](?:(?<login>-[a-zA-Z]{0,4}u|-[Ua]|--(?:proxy-)?user|--auth)(?=[ =]?\\?["']?[^\s:%]{0,128}[:%])|-[pPawkNb]|--(?:body|value|secret-string))/g;
const VALUE = new RegExp(`[ =]?${ARGUMENT}`, "dy");

const WORD = String.raw`[^\s|;&]{1,200} `;
const OPTIONS = String.raw`(?:-[\w=-]{1,40} ){0,6}`;
const READS_SECRET = String.raw`(?:${STORES_SECRET}|secrets versions add|--password-stdin|--with-token|chpasswd|passwd|sudo -S)\b`;
/** Commands that take a secret by its position or on standard input. */
const POSITIONAL: readonly RegExp[] = [
  String.raw`\b(?:htpasswd -[a-zA-Z]{0,4}(?:nb|bn)[a-zA-Z]{0,3} ${WORD}|htpasswd (?=-[a-mo-zA-Z]{0,4}b[a-mo-zA-Z]{0,3} )${OPTIONS}${WORD}${WORD}|` +
    `rabbitmqctl (?:add_user|change_password) ${WORD}|vault (?:login|operator unseal) |user-secrets set ${WORD}|` +
    String.raw`config set --secret ${WORD}|ConvertTo-SecureString (?:-String )?|sqlplus ${OPTIONS}\w{1,40}/|` +
    String.raw`(?:IDENTIFIED|identified) (?:(?:WITH|with) \w{1,40} )?(?:BY|by) (?=\\?["'])|(?<=-)pass(?:in|out|word)? pass:|` +
    String.raw`from-literal[ =][\w.-]{1,80}=(?<=secret [^\n]{0,400})|${READS_SECRET}[^\n|<]{0,200}<<< ?|auth=\(["'][^"'\n]{0,80}["'], ?(?=["']))${ARGUMENT}`,
  String.raw`\b(?:echo|printf) (?:-[ne] |["']?%s(?:\\n)?["']? )?${ARGUMENT}\\?["']? ?\|[^\n|;&]{0,200}?${READS_SECRET}`,
].map((source) => new RegExp(source, "dg"));
/** Each positional command holds one of these, or a name that `hintsAtCommand`. As part of a pattern. */
export const COMMAND_CUES = "rabbitmq|vault |securestr|sqlplus|identified |env add|put-param|sudo -S";
const AT_COMMAND = new RegExp(
  String.raw`${COMMAND_CUES}|secrets? (?:set|put|create|add|versions|generic)|(?<=--)secret|(?<=with-)token|passw(?:d|ord-stdin)|pass:|auth=\(`,
  "iy",
);

export function hintsAtCommand(text: string, offset: number): boolean {
  return matchAt(AT_COMMAND, text, offset) !== null;
}

export function findFlagged(text: string, found: Span[]): void {
  eachMatch(FLAG, text, ({ 0: spaced, index, groups }) => {
    const flag = spaced.slice(1);
    const after = index + spaced.length;
    const match = matchAt(VALUE, text, after);
    if (match === null) return;
    const span = spanOf("password", match);
    const value = text.slice(span.start, span.end);
    const isSpaced = /[ =]/.test(text.charAt(after));
    if (!isSpaced && flag !== "-p" && groups?.login === undefined) return;
    const command = commandBefore(text, index);
    const isTaken = isSpaced ? FLAGS.get(flag)?.test(command) : flag === "-p" && ATTACHED.test(command);
    if (isTaken && isArgumentSecret(value)) found.push(span);
    else if (groups?.login !== undefined)
      found.push(...passwordOfLogin(value, span, TAKES_LOGIN.test(command)));
  });
}

/** Searches around a hint. Returns the offset up to which further hints need no search. */
export function findPositional(whole: string, hint: number, found: Span[]): number {
  const offset = Math.max(0, hint - 2 * MAX_COMMAND_LENGTH);
  const text = whole.slice(offset, hint + 4 * MAX_COMMAND_LENGTH);
  for (const pattern of POSITIONAL) {
    eachMatch(pattern, text, (match) => {
      const value = match.groups?.secret ?? "";
      // Prose also has words after a command's name.
      const span = spanOf("password", match);
      const isQuoted = /["']/.test(text.charAt(span.start - 1));
      if (isArgumentSecret(value) && (isQuoted || looksGenerated(value)))
        found.push({ ...span, start: offset + span.start, end: offset + span.end });
    });
  }
  return hint + 2 * MAX_COMMAND_LENGTH;
}

/** The command up to this offset, with its continued lines. */
function commandBefore(text: string, offset: number): string {
  const before = text.slice(Math.max(0, offset - MAX_COMMAND_LENGTH), offset + 1).replace(/\\\r?\n/g, " ");
  return before.slice(Math.max(...["\n", "| ", "; ", "&&"].map((end) => before.lastIndexOf(end))) + 1);
}

function isArgumentSecret(value: string): boolean {
  return (
    value.length >= 3 &&
    !/^(?:-[a-z-]+$|[A-Z_]+$)/.test(value) &&
    !isPlaceholder(value) &&
    !isReference(value)
  );
}

/** In `user:password`. An API key may stand as the user, with no password. Other programs take `user:group`. */
function passwordOfLogin(login: string, span: Span, isKnownProgram: boolean): Span[] {
  const start = login.search(/[:%]/) + 1;
  if (start === 0 || login.includes("://") || login.includes("[redacted:")) return [];
  if (start === login.length)
    return isKnownProgram && looksGenerated(login) && !isPlaceholder(login.slice(0, -1)) ? [span] : [];
  const password = login.slice(start);
  const isLikely =
    isKnownProgram || (/^[\w.@-]+:(?=.*[A-Za-z])[^/:%]{8,}$/.test(login) && looksGenerated(password));
  return isLikely && isArgumentSecret(password) ? [{ ...span, start: span.start + start }] : [];
}
