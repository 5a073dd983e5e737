import type { RecordedEvent } from "../kernel/event.js";
import { clip } from "../kernel/text.js";

export interface SessionName {
  readonly id: string;
  /** Who began it, and when. */
  readonly actor: string;
  readonly at: string;
  /** The first thing that it was asked. */
  readonly asked: string | null;
}

/** By type of event, the field that says what a session is for. */
const ASKED_IN: ReadonlyMap<string, string> = new Map([
  ["agent.prompted", "text"],
  ["session.opened", "title"],
  ["goal.set", "text"],
  ["turn.started", "prompt"],
  ["workflow.started", "goal"],
]);
const MAX_LENGTH = 160;

/** What to call each session. Events may come twice and in any order. */
export class SessionNames {
  readonly #first = new Map<string, Pick<RecordedEvent, "id" | "actor" | "at">>();
  readonly #asked = new Map<string, { readonly id: string; readonly text: string }>();

  add({ id, session, actor, at, type, data }: RecordedEvent): void {
    if (session === undefined) return;
    const isEarliest = (known: { readonly id: string } | undefined): boolean => !known || id < known.id;
    if (isEarliest(this.#first.get(session))) this.#first.set(session, { id, actor, at });
    const field = ASKED_IN.get(type);
    const text = field && (data as Readonly<Record<string, unknown>> | null)?.[field];
    if (typeof text === "string" && isEarliest(this.#asked.get(session)))
      this.#asked.set(session, { id, text: clip(text, MAX_LENGTH) });
  }

  /** As it was known at the event `upTo`, or now. */
  of(session: string, upTo?: string): SessionName {
    const { actor = "", at = "" } = this.#first.get(session) ?? {};
    const asked = this.#asked.get(session);
    return { id: session, actor, at, asked: asked && asked.id <= (upTo ?? asked.id) ? asked.text : null };
  }
}
