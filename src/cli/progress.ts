// One line on a terminal, rewritten in place. A pipe or a CI log gets none of it.
import { oneLine } from "../../projections/kernel/text.js";
import type { Progress } from "../engine/audit/integrity.js";
import { print } from "./print.js";

const REDRAW_MS = 200;
const CLEAR_LINE = "\r\u001b[K";

let dueAt: number | undefined;
let isShown = false;

export function showProgress({ label, done, total }: Progress): void {
  const now = performance.now();
  dueAt ??= now + REDRAW_MS;
  if (now < dueAt || !process.stderr.isTTY) return;
  dueAt = now + REDRAW_MS;
  isShown = true;
  print("stderr", `${CLEAR_LINE}${oneLine(label)}: ${Math.floor((100 * done) / Math.max(total, done, 1))}%`);
}

export function clearProgress(): void {
  if (isShown) print("stderr", CLEAR_LINE);
}
