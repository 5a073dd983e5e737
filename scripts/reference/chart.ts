// Draws rows of the performance page, so that its figures stand in one place.
import { readFileSync } from "node:fs";

interface Bar {
  readonly name: string;
  readonly figure: string;
  readonly value: number;
}

/** How each row begins, and its panel's title. */
const PANELS = {
  "One caller": "One caller, durable events a second",
  "64 callers": "64 callers, durable events a second",
  "Batches of": "Batches of 1,000, events a second",
  "Replay, no": "Replay, events a second",
  "`verify`, commits of 1,000": "Verifying, events a second",
  "`cairn resume`, cold, Node v20": "cairn resume, cold, Node 20 (shorter is better)",
};
const PANEL = { width: 400, height: 150, label: 96, longestBar: 210, row: 21 };
const COLUMNS = 2;
const IS_OURS = /^(?:Cairn|1)/;

function barsOf(page: string, opening: string): Bar[] {
  const row = page.split("\n").find((line) => line.startsWith(`| ${opening}`));
  if (row === undefined) throw new Error(`docs/performance.md has no row that begins "${opening}".`);
  const measured = row.split(" | ")[1] as string;
  return [...measured.matchAll(/([^ ;][^;]*) (([\d,.]+)(?: ms)?)(?:\/s)?(?=;|$)/g)].map(
    ([, name = "", figure = "", digits = ""]) => ({
      name: name.replaceAll("`", ""),
      figure,
      value: Number(digits.replaceAll(",", "")),
    }),
  );
}

function panel(title: string, bars: readonly Bar[], place: number): string[] {
  const scale = PANEL.longestBar / Math.max(...bars.map(({ value }) => value));
  const [left, top] = [(place % COLUMNS) * PANEL.width + 12, Math.floor(place / COLUMNS) * PANEL.height + 24];
  const drawn = bars.map(({ name, figure, value }, index) => {
    const [x, y, width] = [left + PANEL.label, top + 10 + index * PANEL.row, Math.ceil(value * scale)];
    return (
      `<text x="${x - 6}" y="${y + 12}" text-anchor="end">${name}</text>` +
      `<rect x="${x}" y="${y}" width="${width}" height="15" fill="${IS_OURS.test(name) ? "#1f6feb" : "#afb8c1"}"/>` +
      `<text x="${x + width + 6}" y="${y + 12}">${figure}</text>`
    );
  });
  return [`<text x="${left}" y="${top}" font-weight="bold">${title}</text>`, ...drawn];
}

export function chart(): string {
  const page = readFileSync("docs/performance.md", "utf8");
  const panels = Object.entries(PANELS);
  const [width, height] = [COLUMNS * PANEL.width, Math.ceil(panels.length / COLUMNS) * PANEL.height];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" font-family="sans-serif" font-size="13" fill="#1f2328">`,
    "<title>Cairn beside its peers</title>",
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    ...panels.flatMap(([opening, title], place) => panel(title, barsOf(page, opening), place)),
    "</svg>\n",
  ].join("\n");
}
