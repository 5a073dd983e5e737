// The words that plans use for phases, fields and background. They settle what structure leaves open.
import { PHASE_WORD } from "./plan.js";

export type FieldName =
  "id" | "goal" | "acceptance" | "files" | "checks" | "dependsOn" | "looseDependencies" | "ignored";

const FIELD_WORDS: readonly [FieldName, RegExp][] = [
  ["id", /^id$/],
  ["goal", /^(?:goal|objective|description|purpose)$/],
  [
    "acceptance",
    /^(?:acceptance(?: criteria)?|(?:success|exit) criteria|done when|definition of done|verify|verification|expected(?: output)?|deliverables?|tasks|steps)$/,
  ],
  [
    "files",
    /^(?:(?:key |affected )?files?(?: touched| changed| to (?:modify|change|create|edit|touch))?|paths)$/,
  ],
  ["checks", /^(?:(?:required )?checks?|gates?)$/],
  ["dependsOn", /^(?:depends?[ _-]?on|blocked by)$/],
  ["looseDependencies", /^(?:dependencies|deps|requires|prerequisites?|after)$/],
  ["ignored", /^(?:status|mode|date|audience|author|owner|estimate|duration)$/],
];

const LIST_OF_PHASES =
  /^(?:(?:the|my|proposed|detailed|implementation|execution|development|migration|work|action|remaining) ){0,2}(?:phases|steps|tasks|items|milestones|stages|units|to-?dos?(?: list)?|checklist|task (?:list|breakdown))$/;

/** "Tasks" and "steps" in other languages. No structure tells such a list from the criteria beside it. */
const TRANSLATED_LIST =
  /^(?:tarefas|tareas|passos|pasos|tâches|étapes|aufgaben|schritte|задачи|шаги|任[务務](?:列表|清[单單])?|タスク(?:一覧)?|작업(?: 목록)?)$/;
const TRANSLATED_CHANGE =
  /步[骤驟]|待[办辦完]|実装(?:計画|ステップ|手順)|구현 ?(?:계획|단계|순서)|^план (?:работ|реализации)/;

const MAYBE_LIST_OF_PHASES =
  /^(?:(?:the|my|proposed|detailed|implementation|execution|action) ){0,2}(?:plan|implementation|order|roadmap|approach)(?: for \w+)?$/;

const CHANGE =
  /^(?:(?:the|proposed|suggested|planned|required|recommended|key|code|file) ){0,2}(?:changes|solution|fix(?:es)?|remediation|work|actions|next steps|implementation (?:details|sequence|order)|what to (?:do|build)|what needs to be done)$/;

const CONTEXT =
  /^(?:(?:key|open|known|executive|technical|design|potential|additional|critical|relevant) ){0,2}(?:goals?|objectives?|overview|summary|context|background|introduction|motivation|problem(?: statement| frame)?|current state(?: analysis)?|desired end state|(?:out of |in )?scope(?: boundaries)?|research|sources|non-goals|what we.re not doing|assumptions|constraints|considerations|decisions|alternatives(?: considered)?|trade-?offs|risks?|mitigations?|questions|notes?|(?:steps |how )?to reproduce|repro(?:duction)?(?: steps)?|(?:expected|actual|current) behaviou?r|environment|references|links|appendix|timeline|rollback(?: plan)?|testing strategy|tl;?dr|(?:table of )?contents)$/;

const NAMED_LABEL = new RegExp(
  String.raw`^${PHASE_WORD}(?![a-z])\s*#?(\d+(?:\.\d+)*[a-z]?|[a-z]|[ivx]{2,4}|one|two|three|four|five|six|seven|eight|nine|ten)(?:\s*[:.)–—-]\s*|(?<=\d)\s+|\s+(?=\()|$)`,
  "i",
);
const NUMBER_LABEL = /^(?:([a-z]?\d+(?:\.\d+)*)[.):] |(\d+(?:\.\d+)+) )\s*/i;

/** A line without emphasis, link targets, or the emoji in front of it. Code spans stay as they are. */
export function unmarked(line: string): string {
  const parts = line
    .split(/(`[^`]*`)/)
    .map((part, index) =>
      index % 2 === 1
        ? part
        : part
            .replace(/(?<![\w/*])\*\*(?![/*])|(?<![/*])\*\*(?![\w/*])/g, "")
            .replace(/\[([^[\]]{1,200})\]\([^()\s]{0,500}\)/g, "$1"),
    );
  return parts
    .join("")
    .replace(/^__(.+)__(:?)$/, "$1$2")
    .replace(/^(\d)\ufe0f?\u20e3\.? ?/, "$1. ")
    .replace(/^(?:[\p{Extended_Pictographic}\s]|\ufe0f|\u200d)+/u, "")
    .trim();
}

/** Without the time that an agent puts before an item when it ticks it, so that the item's id stays the same. */
export function unstamped(line: string): string {
  return line.replace(/^\(\d{4}-\d\d-\d\d[^()]{0,20}\) (?=\S)/, "");
}

/** Reads "Phase 2: Build" or "2. Build". Only the first is `isNamed`, and so certain to be a phase. */
export function labelOf(plain: string): { number: string; isNamed: boolean; rest: string } | null {
  const named = NAMED_LABEL.exec(plain);
  const match = named ?? NUMBER_LABEL.exec(plain);
  const number = match?.slice(1).find((group) => group !== undefined);
  return match && number ? { number, isNamed: named !== null, rest: plain.slice(match[0].length) } : null;
}

/** Reads "Files: a, b", or a bare "Files". */
export function readField(plain: string): { name: FieldName; value: string } | null {
  const [, word = "", value = ""] =
    /^[*_]?([a-z _-]{2,30}?)[*_]?(?: \([^()]{1,40}\)(?=:))?\s?(?::[*_]?(?:\s+|$|(?=[^\s/:]))(.*))?$/i.exec(
      plain.replace("：", ": "),
    ) ?? [];
  const name = FIELD_WORDS.find(([, words]) => words.test(word.toLowerCase()))?.[0];
  return name === undefined ? null : { name, value: value.trim() };
}

function sectionName(plain: string): string {
  return (labelOf(plain)?.rest ?? plain).toLowerCase().replace(/\s*(?:\([^()]*\))?:?$/, "");
}

export function namesPhaseList(plain: string): "yes" | "maybe" | "no" {
  const name = sectionName(plain.slice(0, 200));
  if (LIST_OF_PHASES.test(name) || TRANSLATED_LIST.test(name)) return "yes";
  return MAYBE_LIST_OF_PHASES.test(name) ? "maybe" : "no";
}

/** Whether a section says what will change. It may also only describe that. */
export function namesChange(plain: string): boolean {
  const name = sectionName(plain.slice(0, 200));
  return CHANGE.test(name) || TRANSLATED_CHANGE.test(name);
}

/** Whether a section is background and not a phase. In doubt, a numbered section counts as a phase. */
export function namesContext(plain: string): boolean {
  const name = sectionName(plain.slice(0, 200));
  if (name.split(/ (?:and|&|\/) /).every((part) => CONTEXT.test(part))) return true;
  if (/^(?:option|alternative|approach|risk|question|decision|appendix) (?:\d+|[a-z])\b/.test(name))
    return true;
  if (labelOf(plain) !== null || LIST_OF_PHASES.test(name) || name.startsWith("verif")) return false;
  return name === "requirements" || readField(name)?.value === "";
}
