// TAP 13 and 14, which is also what node:test prints to a pipe on Node 20. Comments never count.

import { Batch, extended, Outline, type Reader, type TestStatus } from "./collector.js";

const POINT = /^((?: {4})*)(not )?ok(?: (\d+))?(?: (- )?(.*))?$/;

interface Point {
  readonly path: readonly string[];
  readonly status: TestStatus;
  /** Its YAML block, with each value as text. */
  readonly fields: Map<string, string>;
}

const FIELDS = ["error", "message", "expected", "actual", "location", "type", "failureType"];

function record(batch: Batch, { path, status, fields }: Point): void {
  const field = (key: string): string => (fields.get(key) ?? "").replace(/^(['"])(.*)\1$/, "$2");
  if (field("type") === "suite" && (status !== "failed" || field("failureType") === "subtestsFailed")) return;
  const test = batch.add(path, field("location").replace(/:\d+:\d+$/, "") || null, status);
  if (status !== "failed") return;
  const values = ["expected", "actual"]
    .filter((key) => fields.has(key))
    .map((key) => `${key}: ${field(key)}`);
  for (const line of field("error") ? [field("error")] : [field("message"), ...values])
    batch.explain(test, line);
}

export const readTap: Reader = (stream) => {
  const batch = new Batch(stream, "tap");
  const outline = new Outline();
  let point: Point | null = null;
  let yaml: { readonly indent: string; keyIndent?: number; key?: string } | null = null;
  let plan: number | null = null;
  let points = 0;
  let comment = "";

  const restart = (): void => {
    batch.end();
    outline.close(0);
    [plan, points, comment] = [null, 0, ""];
  };
  const update = (): void => {
    batch.isPartial = plan !== points;
    if (plan === points ? batch.hasBegun || points > 0 : batch.hasBegun) batch.summary = batch.seen;
  };

  return (line) => {
    if (point !== null && yaml !== null && (line.startsWith(yaml.indent) || line === "")) {
      const [, indent = "", key, value = ""] = /^( *)(?:(\w+):(.*))?/.exec(line) ?? [];
      yaml.keyIndent ??= indent.length;
      if (line === `${yaml.indent}...`) yaml = null;
      else if (key !== undefined && indent.length === yaml.keyIndent) {
        yaml.key = key;
        if (FIELDS.includes(key)) point.fields.set(key, /^ *[|>][-+]?$/.test(value) ? "" : value.trim());
      } else if (yaml.key !== undefined && point.fields.has(yaml.key)) {
        point.fields.set(yaml.key, extended(point.fields.get(yaml.key) ?? null, line));
      }
      return;
    }
    yaml = point !== null && /^ +---$/.test(line) ? { indent: line.slice(0, -3) } : null;
    if (yaml !== null) return;
    if (point !== null) record(batch, point);
    point = null;

    const planned = /^1\.\.(\d+)(?: #|$)/.exec(line);
    const remark = /^( *)# (Subtest: )?(.*)/.exec(line);
    const match = POINT.exec(line);
    if (/^TAP version 1[34]$/.test(line)) {
      restart();
      batch.hasBegun = true;
      update();
    } else if (planned !== null) {
      if (plan === points) restart();
      plan ??= Number(planned[1]);
      batch.hasBegun ||= points > 0 && plan === points;
      update();
    } else if (remark?.[2] !== undefined) outline.open(remark[1]?.length ?? 0, unescaped(remark[3] ?? ""));
    else if (remark !== null) comment = remark[3] ?? "";
    else if (match !== null) {
      const [, indent = "", not, number, dash, text = ""] = match;
      if (plan === points && (indent !== "" || number !== "1")) return;
      if (plan === points) restart();
      const mark = text.search(/(?:^| )# *(?:skip|todo|time=)/i);
      const name = unescaped(mark === -1 ? text : text.slice(0, mark));
      const isAnnounced = outline.close(indent.length) === name;
      const isNext = number === undefined ? batch.hasBegun || plan !== null : Number(number) === points + 1;
      if (!isAnnounced && !(indent === "" ? isNext : batch.hasBegun)) return;
      if (indent === "") points += 1;
      batch.hasBegun ||= plan !== null;
      const isSkipped = mark !== -1 && !text.includes("# time=", mark);
      // tape has no subtests: it names each test in a comment, and its assertions in the points.
      const path = dash === undefined && comment !== "" ? [comment, name] : outline.path(indent.length, name);
      point = { path, status: isSkipped ? "skipped" : not ? "failed" : "passed", fields: new Map() };
      update();
    }
  };
};

function unescaped(text: string): string {
  return text.replace(/\\([#\\])/g, "$1").trim();
}
