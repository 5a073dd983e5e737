// What a secret looks like. Every pattern is bounded or anchored, so that redaction stays linear.

export interface SecretRule {
  readonly kind: string;
  /** The secret is the group named `secret`, or else the whole match. */
  readonly pattern: RegExp;
  /** Decides on a match that the pattern alone cannot tell from ordinary text. */
  readonly confirm?: (secret: string, prefix: string) => boolean;
}

const SECRET_WORDS =
  "passw(?:or)?d|passphrase|secret|token|credentials?|(?:api|access|private|secret|account|signing|encryption|auth)[_-]?key";

/** The name of a variable, field or flag that holds a secret. Only the end counts, so `token_count` does not match. */
export const SECRET_NAME = new RegExp(`(?:${SECRET_WORDS}|_pass|_pwd)$`, "i");

/** Tokens that their issuers mark with a prefix. */
const PREFIXED = [
  "gh[pousr]_[A-Za-z0-9]{20,}",
  "github_pat_\\w{22,}",
  "glpat-[\\w-]{20,}",
  "(?:AKIA|ASIA)[A-Z0-9]{16}\\b",
  "AIza[\\w-]{35}",
  "ya29\\.[\\w-]{20,}",
  "xox[abeprs]-[A-Za-z0-9-]{10,}",
  "xapp-[A-Za-z0-9-]{10,}",
  "[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
  "whsec_[A-Za-z0-9]{20,}",
  "npm_[A-Za-z0-9]{36}",
  "pypi-AgE[\\w-]{20,}",
  "hf_[A-Za-z0-9]{30,}",
  "SG\\.[\\w-]{16,64}\\.[\\w-]{16,}",
];

/** A variable, template or dummy value. A real password may begin with punctuation too, but usually has a digit. */
function isPlaceholder(value: string): boolean {
  return (
    /^(?:\$[{(]|\{\{|\$[A-Z_][A-Z\d_]*$|%[A-Z_][A-Z\d_]*%$|[$<%{[(*]\D*$)/.test(value) ||
    /^(?:\.{3}|x{3,}$|(?:true|false|null|none|undefined|string|required|optional)$)/i.test(value)
  );
}

/** Code that names a secret, such as `process.env.TOKEN`, or a path to one. A dotted value after `NAME=` is not code. */
function isReference(value: string, prefix: string): boolean {
  const isDottedName = /^[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+$/.test(value) && !/[A-Z]=["']?$/.test(prefix);
  return isDottedName || /^(?:[\w.]+[([]|\.{0,2}\/[\w.-]+\/|~\/)/.test(value);
}

/** Prose also has words after "token:", so a value must look generated or be assigned like a variable. */
function isAssignedSecret(value: string, prefix: string): boolean {
  if (isPlaceholder(value) || isReference(value, prefix)) return false;
  const isPassword = /pass|pwd/i.test(prefix);
  if (/^\d+$/.test(value)) return value.length >= (isPassword ? 6 : 12);
  if (/\w=["']?$/.test(prefix) || (isPassword && /["']$/.test(prefix))) return value.length >= 4;
  return value.length >= (isPassword ? 6 : 8) && looksGenerated(value);
}

export function looksGenerated(value: string): boolean {
  return !/\s/.test(value) && (/\d/.test(value) || (value.match(/[a-z][A-Z]/g)?.length ?? 0) >= 4);
}

export const RULES: readonly SecretRule[] = [
  {
    kind: "private-key",
    pattern:
      /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?:[^-]|-(?!----)){0,16384}-----END [A-Z ]{0,40}-----|(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})*)/dg,
  },
  { kind: "private-key", pattern: /PRIVATE\+KEY\+[^\s+]{1,200}\+[0-9a-f]{8}\+[\w+/]{44}/dg },
  // Hooks record commands, and the argument of `erase --text` is exactly the text that must not be stored.
  {
    kind: "secret",
    pattern: /\berase [^\n]{0,300}?--text[ =](?<secret>"[^"\n]{1,512}"|'[^'\n]{1,512}'|[^\s"'[]\S*)/dg,
    confirm: (secret) => !/^[A-Z…]+\W?$/.test(secret),
  },
  { kind: "token", pattern: new RegExp(`(?<![A-Za-z0-9])(?:${PREFIXED.join("|")})`, "dg") },
  {
    kind: "token",
    pattern: /(?<![\w-])sk-[\w-]{20,}/dg,
    confirm: (secret) => /^sk-(?:ant|proj)-|[A-Za-z0-9]{20}/.test(secret),
  },
  { kind: "jwt", pattern: /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]*/dg },
  {
    kind: "webhook",
    pattern: /(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks)\/(?<secret>[\w/-]{20,})/dg,
  },
  {
    kind: "password",
    pattern: /:\/\/[^\s:/@]{0,128}:(?<secret>[^\s/"'<>]{1,256})@/dg,
    confirm: (secret) => !isPlaceholder(secret),
  },
  {
    kind: "token",
    pattern:
      /\b(?:authorization["']?\s{0,4}[:=]\s{0,4}["']?(?:basic|bearer|token)|bearer) (?<secret>[\w.~+/=-]{8,})/dgi,
    confirm: (secret, prefix) =>
      !isReference(secret, prefix) && (/^auth/i.test(prefix) || looksGenerated(secret)),
  },
  {
    kind: "secret",
    pattern: new RegExp(
      `(?:(?:${SECRET_WORDS}|_pass|_pwd)\\\\?["']?[ \\t]{0,4}(?::|=>?|:=)[ \\t]{0,4}|--[a-z-]{0,24}(?:${SECRET_WORDS}) |password is )` +
        `\\\\?["']?(?<secret>(?<=")[^"\\n]{1,512}?(?=\\\\?")|(?<=')[^'\\n]{1,512}(?=')|[^\\s"'\`,;&)}=][^\\s"'\`,;&)}]*)`,
      "dgi",
    ),
    confirm: isAssignedSecret,
  },
];

const ENDS_A_MARKER =
  "[:=]|--|(?:gh.|hub|k|sec|npm|hf)_|(?:pat|xox.|app|sk|pi)-|(?:home|Users|services|webhooks)/|ya29|eyJ";
const IS_IN_A_MARKER = "(?<=A)[KSI][Iz]|(?<=SG)\\.|(?<=\\+)KEY|[oO][rR][dD] [iI][sS] |[eE][aA][rR][eE][rR] ";

/**
 * Most text holds no secret, and this says so in one quick pass. Every rule and home path needs one of a few rare
 * characters, and only at those does it look for the rest of the marker.
 */
export const MAY_HOLD_SECRET = new RegExp(`[-:=_/+9AGJwWbB](?:(?<=${ENDS_A_MARKER})|${IS_IN_A_MARKER})`);
