// Tells a secret's value from the ordinary text that may stand in its place.

const VARIABLE =
  /^(?:\$[{(]|\{\{|#\{|\$(?:env:)?[A-Z_][A-Z\d_]*$|%[A-Z_][A-Z\d_]*%$|[$<%{[(*]\D*$|<[\w -]+>$)/;
const DUMMY =
  /^(?:\.{3}|…|your[-_ ]|(?:true|false|null|nil|none|undefined|string|required|optional|redacted)$)|\[redacted:|x{6}|^x{3,}$|\*{4}/i;
const TYPE_NAME =
  /^(?:[A-Z][a-z]{2,}(?:8|16|32|64|256)?)+(?:[<[]|$)|^(?:sha|base|u?int|utf|argon|aes)-?\d+[a-z]{0,3}$/;

/** A variable, template or dummy value. A real password may begin with punctuation too, but usually has a digit. */
export function isPlaceholder(value: string): boolean {
  return VARIABLE.test(value) || DUMMY.test(value);
}

/** A call, a path or an address, which says where a secret is kept. */
export function isReference(value: string): boolean {
  const isBase64 = /^(?!\/[a-z]{3,}\/)[A-Za-z\d+/]{24,}={0,2}$/.test(value);
  return !isBase64 && /^(?:[\w.:!?$>-]+[([]|\.{0,2}\/[\w.-]+\/|~\/|[A-Z]:\\|[a-z]+:\/\/|arn:)/.test(value);
}

/** Code that names a value, such as `process.env.TOKEN` or `Uint8Array`. */
export function isCode(value: string): boolean {
  const isDottedName = /^[A-Za-z_$][\w$]*(?:\??\.[A-Za-z_]\w*)+!?$/.test(value) && !looksRandom(value);
  return isDottedName || TYPE_NAME.test(value);
}

/** Not a plain word or phrase: a person or a program made it to be hard to guess. */
export function looksGenerated(value: string): boolean {
  return !/\s/.test(value) && (/\d/.test(value) || looksRandom(value));
}

/** Long, and it changes between digits, capitals and small letters more often than a name does. */
export function looksRandom(value: string): boolean {
  if (value.length < 16 || /\s/.test(value)) return false;
  if (
    (value.match(/[a-z][A-Z]/g)?.length ?? 0) >= 4 &&
    (value.match(/[A-Z]/g)?.length ?? 0) > value.length / 3
  )
    return true;
  const changes = value.match(/[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z](?![a-z]{2}))/g)?.length ?? 0;
  return changes >= Math.max(3, Math.min(value.length, 64) / 9);
}
