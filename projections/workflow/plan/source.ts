// Pieces of a plan's text, kept as written.

/** Without the blank lines around it. */
export function linesText(lines: readonly string[]): string {
  const trimmed = lines.map((line) => line.trimEnd());
  return trimmed
    .slice(
      Math.max(
        trimmed.findIndex((line) => line !== ""),
        0,
      ),
    )
    .join("\n")
    .trimEnd();
}

export function paragraphs(...texts: readonly string[]): string {
  return texts.filter((text) => text !== "").join("\n\n");
}

/** The lines outside some spans, which are in order. */
export function textOutside(
  lines: readonly string[],
  spans: readonly { readonly start: number; readonly end: number }[],
): string {
  const starts = [0, ...spans.map(({ end }) => end)];
  return paragraphs(...starts.map((start, index) => linesText(lines.slice(start, spans[index]?.start))));
}

/** Each line of a text, without its bullet or box. */
export function itemsOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim().replace(/^[-*] (?:\[.\] )?/, ""))
    .filter((line) => line !== "");
}
