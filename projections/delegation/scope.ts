// The files that a task is about, where it lists none.

const STANDARD_DOCUMENT = /^(?:readme|changelog|contributing)$/i;
/** The file after these words is read, not changed. */
const AS_A_SOURCE = /\b(?:(?:described|specified|listed|defined) in|according to|per|from|see|following)\b/i;

/** Empty unless each part of the task names a file, since it may otherwise change anything. */
export function filesNamedIn(task: string, isFile: (path: string) => boolean): string[] {
  const parts = task.split(/[,;]|\b(?:and|then)\b/i).filter((part) => part.trim() !== "");
  const named = parts.map((part) =>
    (part.split(AS_A_SOURCE)[0] ?? "")
      .split(/[\s`"'()]+/)
      .map((word) => word.replace(/[.:!?]$/, ""))
      .flatMap((word) => {
        if (!STANDARD_DOCUMENT.test(word)) return /\w[./]\w/.test(word) && isFile(word) ? [word] : [];
        const name = word.toUpperCase();
        return [[`${name}.rst`, `${name}.txt`, name].find(isFile) ?? `${name}.md`];
      }),
  );
  return named.some(({ length }) => length === 0) ? [] : [...new Set(named.flat())];
}
