import { code, minute, prose } from "../kernel/text.js";
import type { Handoff, Note } from "./state.js";

export function byline({ actor, at, attention }: Note | Handoff): string {
  return `${prose(actor)}, ${minute(at)}${attention === "note" ? "" : `, attention: ${attention}`}`;
}

function details({ files, risks }: Note | Handoff): string[] {
  const listed = files.length === 0 ? [] : [`- Files: ${files.map(code).join(", ")}`];
  return [...listed, ...risks.map((risk) => `- Risk: ${prose(risk)}`)];
}

export function noteMarkdown(note: Note): string {
  return [`## Note ${note.id} (${byline(note)})`, "", `- ${prose(note.text)}`, ...details(note)].join("\n");
}

export function handoffMarkdown(handoff: Handoff): string {
  const body = [
    `- Summary: ${prose(handoff.summary)}`,
    `- Next: ${prose(handoff.next)}`,
    ...details(handoff),
  ];
  return [`## Handoff ${handoff.id} (${byline(handoff)})`, "", ...body].join("\n");
}
