// Turns what an agent did into drafts of events. Hooks and transcripts share it, so they produce the same ids.
import {
  AgentAnswered,
  AgentCompacted,
  AgentPrompted,
  AgentStarted,
  PlanApproved,
  TodosWritten,
  TokensUsed,
  ToolBlocked,
  ToolCalled,
  ToolSettled,
} from "../../../projections/activity/events.js";
import type { TodoChange } from "../../../projections/activity/todos.js";
import type { Tokens } from "../../../projections/activity/views.js";
import { type Draft, draft } from "../../../projections/kernel/event.js";
import { textOf } from "../../../projections/kernel/json.js";
import { Redactor, type Surroundings } from "../../../projections/kernel/redaction/redact.js";
import { clip } from "../../../projections/kernel/text.js";
import { parseTime } from "../../../projections/kernel/time.js";
import { sha256Hex } from "../../engine/log/digest.js";
import type { TreePaths } from "./paths.js";
import { usersWords } from "./prompts.js";
import type { ToolResult } from "./results.js";
import { type ToolUse, withoutHereDocuments } from "./tools.js";

interface ActivitySource {
  readonly agent: string;
  readonly worktree: string;
}

export interface SessionMoment {
  readonly session: string;
  /** Undefined is now. */
  readonly at?: string | undefined;
}

/** A call as it is stored: redacted, bounded, and with its files relative to the tree. */
export type KeptCall = Omit<ToolUse, "folder" | "isScripted">;
export type KeptResult = Pick<ToolResult, "outcome" | "exitCode"> & { readonly symptom: string | null };

export interface Excerpt {
  readonly text: string;
  /** The length of the whole message. */
  readonly length: number;
}

const MAX_LENGTH = { plan: 4000, excerpt: 2000, command: 500, path: 500, reason: 500, todo: 200, name: 100 };
const MAX_FILES = 100;
const MAX_COMMIT_DRAFTS = 2000;
const MAX_COMMIT_CHARACTERS = 1_000_000;
/** Text is redacted before it is cut, with this much to spare, so that no secret is left in part. */
const REDACTION_MARGIN = 16 * 1024;
/** A shorter id, such as "call_1", may be used again by another session. A longer one survives a fork. */
const MIN_UNIQUE_ID_LENGTH = 16;
const DURATION = /\b\d+(?:\.\d+)? ?(?:[mµn]?s|seconds?)\b|\b\d\d:\d\d:\d\d(?:\.\d+)?/g;

export class ActivityRecorder {
  readonly paths: TreePaths;
  readonly #source: ActivitySource;
  readonly #redactor: Redactor;
  readonly #keepsExcerpts: boolean;
  #drafts: Draft[] = [];
  #length = 0;

  constructor(source: ActivitySource, paths: TreePaths, surroundings: Surroundings, keepsExcerpts = true) {
    this.paths = paths;
    this.#source = source;
    this.#redactor = new Redactor(surroundings);
    this.#keepsExcerpts = keepsExcerpts;
  }

  /** Whether the drafts are as many as one commit should take. */
  get isFull(): boolean {
    return this.#drafts.length >= MAX_COMMIT_DRAFTS || this.#length >= MAX_COMMIT_CHARACTERS;
  }

  take(): Draft[] {
    const drafts = this.#drafts;
    [this.#drafts, this.#length] = [[], 0];
    return drafts;
  }

  /** Ids are facts, which cannot be redacted, so anything but a plain id is stored as its digest. */
  id(value: unknown): string | null {
    const text = textOf(value);
    if (text === null) return null;
    const isPlain = /^[\w.:/-]{1,128}$/.test(text) && this.#redactor.text(text) === text;
    return isPlain ? text : sha256Hex(text).slice(0, 32);
  }

  moment(session: unknown, time?: unknown): SessionMoment {
    const isTime = typeof time === "string" && parseTime(time) !== null;
    return { session: this.id(session) ?? `${this.#source.agent}-unnamed`, at: isTime ? time : undefined };
  }

  keptCall({ tool, kind, command, files, folder }: ToolUse, cwd: string | null): KeptCall {
    const script = command && withoutHereDocuments(command.slice(0, 4 * REDACTION_MARGIN));
    const inTree = (path: string): string => this.paths.of(path.slice(0, REDACTION_MARGIN), cwd, folder);
    return {
      tool: this.#kept(tool, MAX_LENGTH.name),
      kind,
      command: textOf(script && this.#kept(script, MAX_LENGTH.command)),
      files: files.slice(0, MAX_FILES).map((path) => this.#kept(inTree(path), MAX_LENGTH.path)),
    };
  }

  excerpt(message: unknown): Excerpt | null {
    const whole = textOf(message)?.trim();
    if (whole === undefined) return null;
    return { text: this.#keepsExcerpts ? this.#kept(whole, MAX_LENGTH.excerpt) : "", length: whole.length };
  }

  name(value: unknown): string | null {
    const text = textOf(value);
    return text && this.#kept(text, MAX_LENGTH.name);
  }

  keptResult({ outcome, exitCode, output }: ToolResult): KeptResult {
    if (outcome !== "failed") return { outcome, exitCode, symptom: null };
    const ending = output.slice(-MAX_LENGTH.excerpt).replace(DURATION, "");
    return { outcome, exitCode, symptom: sha256Hex(`${exitCode} ${ending}`).slice(0, 12) };
  }

  started(moment: SessionMoment, model: unknown): void {
    const data = { ...this.#source, sighting: `start ${moment.session}`, model: this.name(model) };
    this.#drafts.push(draft(AgentStarted, data, moment));
  }

  prompted(moment: SessionMoment, turn: unknown, prompt: unknown): void {
    this.said(moment, "prompt", turn, this.excerpt(usersWords(prompt)));
  }

  /** A turn can hold several messages. Their lengths tell them apart, since a hash could reveal a short message. */
  said(moment: SessionMoment, role: "prompt" | "answer", turn: unknown, excerpt: Excerpt | null): void {
    if (excerpt === null || !this.#keepsExcerpts) return;
    const sighting = this.#sighting(`${role}/${excerpt.length}`, moment, turn);
    const data = { ...this.#source, sighting, text: excerpt.text };
    this.#drafts.push(draft(role === "prompt" ? AgentPrompted : AgentAnswered, data, moment));
  }

  called(
    moment: SessionMoment,
    id: unknown,
    call: KeptCall,
    result: KeptResult,
    bytes: Uint8Array | null,
  ): void {
    const payload = bytes && { sha256: sha256Hex(bytes), bytes: bytes.length };
    const sighting = this.#sighting("call", moment, id);
    this.#drafts.push(draft(ToolCalled, { ...this.#source, sighting, ...call, ...result, payload }, moment));
  }

  blocked(moment: SessionMoment, id: unknown, call: KeptCall, objection: string): void {
    const [sighting, reason] = [this.#sighting("call", moment, id), this.#kept(objection, MAX_LENGTH.reason)];
    this.#drafts.push(draft(ToolBlocked, { ...this.#source, sighting, ...call, reason }, moment));
  }

  planned(moment: SessionMoment, id: unknown, { isWhole, items: given }: TodoChange): void {
    const items = given.map(({ id: item, text, status }) => ({
      id: this.name(item),
      text: textOf(text && this.#kept(text, MAX_LENGTH.todo)),
      status,
    }));
    const sighting = this.#sighting("todos", moment, id);
    this.#drafts.push(draft(TodosWritten, { ...this.#source, sighting, isWhole, items }, moment));
  }

  approved(moment: SessionMoment, id: unknown, plan: string): void {
    const [sighting, text] = [this.#sighting("plan", moment, id), this.#kept(plan, MAX_LENGTH.plan)];
    this.#drafts.push(draft(PlanApproved, { ...this.#source, sighting, text }, moment));
  }

  settled(moment: SessionMoment, id: unknown, result: KeptResult): void {
    const sighting = this.#sighting("call", moment, id);
    if (sighting !== null)
      this.#drafts.push(draft(ToolSettled, { ...this.#source, sighting, ...result }, moment));
  }

  used(moment: SessionMoment, id: unknown, tokens: Tokens, model: unknown): void {
    if (tokens.input + tokens.output === 0) return;
    const sighting = this.#sighting("tokens", moment, id);
    this.#drafts.push(
      draft(TokensUsed, { ...this.#source, sighting, ...tokens, model: this.name(model) }, moment),
    );
  }

  compacted(moment: SessionMoment, id: unknown, needsBrief: boolean): void {
    const sighting = this.#sighting("compaction", moment, id);
    this.#drafts.push(draft(AgentCompacted, { ...this.#source, sighting, needsBrief }, moment));
  }

  /** The result always ends in the id, which a hook reads back to settle the call. */
  #sighting(kind: string, { session }: SessionMoment, value: unknown): string | null {
    const id = this.id(value);
    if (id === null) return null;
    return id.length < MIN_UNIQUE_ID_LENGTH ? `${kind} ${session} ${id}` : `${kind} ${id}`;
  }

  #kept(text: string, length: number): string {
    const start = text.trim().slice(0, length + REDACTION_MARGIN);
    this.#length += Math.min(start.length, length);
    return clip(this.#redactor.text(start), length);
  }
}
