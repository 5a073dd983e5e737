import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { unseen } from "../projections/activity/decide.js";
import { activityTopics } from "../projections/activity/sessions.js";
import { outcomeOf, sightings } from "../projections/activity/sightings.js";
import { activities } from "../projections/activity/state.js";
import { builtInNamed } from "../projections/catalog.js";
import { fold } from "../projections/index.js";
import { DIALECTS } from "../src/features/agents/hooks/dialects.js";
import { hooksPiece } from "../src/features/agents/install/json-pieces.js";
import { blockPiece } from "../src/features/agents/install/text-pieces.js";
import { TreePaths } from "../src/features/agents/paths.js";
import { ActivityRecorder } from "../src/features/agents/recorder.js";
import { claude } from "../src/features/agents/transcripts/claude.js";
import { codex } from "../src/features/agents/transcripts/codex.js";
import { Calls, emptyTally } from "../src/features/agents/transcripts/reader.js";

const one = (...values) => fc.constantFrom(...values);
const newRecorder = () =>
  new ActivityRecorder({ agent: "a", worktree: "w" }, new TreePaths("/app"), { home: "/h", secrets: [] });
const eventsOf = (drafts) =>
  drafts.map(({ event }) => ({ id: "i", v: 1, actor: "a", ...event, at: event.at ?? "2027" }));

/** JSON as people write it: any white space, comments and trailing commas. */
const gap = one("", "", " ", "\n", "\r\n\t", "\n  ", " // note\n", "/* , ] */");
const container = (open, close, items) =>
  fc
    .tuple(items, fc.array(gap, { minLength: 9, maxLength: 9 }), fc.boolean())
    .map(([entries, gaps, trails]) => {
      const spaced = entries.map((entry, index) => gaps[2 * index] + entry + gaps[2 * index + 1]);
      return `${open}${spaced.join(",")}${trails && entries.length > 0 ? "," : ""}${gaps[8]}${close}`;
    });
const object = (fields) =>
  container(
    "{",
    "}",
    fc
      .record(fields, { requiredKeys: [] })
      .map((found) => Object.entries(found).map(([key, text]) => `"${key}": ${text}`)),
  );
const handlers = container("[", "]", fc.array(one('{"command": "mine"}', '{"hooks": []}'), { maxLength: 2 }));
const settings = object({
  version: one("1"),
  hooks: object({ Stop: handlers, Other: handlers }),
  last: one('"x"', "{}"),
});

test("taking hooks out of any JSON gives back its bytes, and putting them in keeps its data", () => {
  const entry = { command: "cairn hook cursor" };
  const piece = hooksPiece("file", entry.command, { Stop: entry, Start: entry }, 1);
  fc.assert(
    fc.property(gap, settings, gap, (before, json, after) => {
      const [text, originals] = [before + json + after, {}];
      const installed = piece.put(text, originals);
      const { hooks = {}, ...rest } = parse(text);
      const errors = [];
      expect(parse(installed, errors, { allowTrailingComma: true })).toMatchObject({
        ...rest,
        hooks: { ...hooks, Stop: [...(hooks.Stop ?? []), entry], Start: [entry] },
      });
      expect([errors, piece.state(installed), piece.put(installed, {})]).toEqual([
        [],
        "installed",
        installed,
      ]);
      expect(piece.take(installed, originals)).toBe(text);
    }),
    { numRuns: 500 },
  );
});

test("taking a block out of any text gives back its bytes", () => {
  const piece = blockPiece("instructions", "file", { begin: "<b>", end: "<e>" }, "one\ntwo");
  fc.assert(
    fc.property(fc.array(one("a", " ", "\n", "\r", "\r\n")), (parts) => {
      const text = `a${parts.join("")}`;
      expect(piece.take(piece.put(text, {}), {})).toBe(text);
    }),
  );
});

/** The agents' own keys and words, in any arrangement. */
const KEYS =
  `type payload message content id name input call_id arguments output item text role cwd timestamp usage info
  changes tool_use_id is_error command file_path attachment prompt model tool_name tool_input tool_response error`.split(
    /\s+/,
  );
const WORDS =
  `user assistant system attachment tool_use tool_result response_item event_msg session_meta turn_context compacted
  message function_call function_call_output item_completed FileChange CommandExecution user_message token_count Bash Edit
  apply_patch write_stdin x`.split(/\s+/);
const { value, record } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    one(...WORDS, "", " ", "\0", "\ud83d", null, -1, 1.5, true),
    fc.array(tie("value"), { maxLength: 2 }),
    tie("record"),
  ),
  record: fc
    .tuple(one(...WORDS), fc.dictionary(one(...KEYS), tie("value"), { maxKeys: 7 }))
    .map(([type, rest]) => ({ type, ...rest })),
}));
const HOOK_EVENTS = "PostToolUse PostToolUseFailure postToolUse postToolUseFailure AfterTool Stop".split(" ");

test("any transcript and any payload give valid events, which any fold takes", () => {
  fc.assert(
    fc.property(
      fc.array(record, { maxLength: 12 }),
      one(...HOOK_EVENTS),
      value,
      (lines, hook_event_name, session) => {
        const recorder = newRecorder();
        for (const format of [claude, codex]) {
          const [memory, calls] = [format.blank(), new Calls(recorder, emptyTally())];
          for (const line of lines) format.read(line, Buffer.of(), memory, calls);
          format.finish(memory, calls, false);
          calls.recordUnfinished();
        }
        for (const { read } of DIALECTS) {
          const { is, id, use, result } = read({ ...lines[0], hook_event_name }).happening ?? {};
          if (is === "call")
            recorder.called(
              recorder.moment(session),
              id,
              recorder.keptCall(use, null),
              recorder.keptResult(result),
              null,
            );
        }
        const events = eventsOf(recorder.take());
        for (const { type, data } of events) expect(builtInNamed(type).validate(data).issues).toBeUndefined();
        expect(activityTopics(fold(activities, events), "w", true)).toHaveLength(3);
      },
    ),
    { numRuns: 400 },
  );
});

test("however sightings are batched, each call is one event, and its first known outcome stands", () => {
  const seen = fc.tuple(one("a", "b", "c"), one("ok", "failed", "unknown"));
  fc.assert(
    fc.property(fc.array(fc.array(seen, { maxLength: 4 }), { maxLength: 5 }), (batches) => {
      const [recorder, log] = [newRecorder(), []];
      const call = { tool: "t", kind: "shell", command: "c", files: [] };
      for (const batch of batches) {
        for (const [id, outcome] of batch)
          recorder.called({ session: "s" }, id, call, { outcome, exitCode: null, symptom: null }, null);
        log.push(...eventsOf(unseen(fold(sightings, log), recorder.take())));
      }
      const ids = [...new Set(batches.flat().map(([id]) => id))];
      const first = (id) =>
        batches.flat().find(([other, outcome]) => other === id && outcome !== "unknown")?.[1] ?? "unknown";
      expect(ids.map((id) => outcomeOf(fold(sightings, log), `call s ${id}`))).toEqual(ids.map(first));
      expect(fold(activities, log).get("s") ?? { calls: 0, failedCalls: 0 }).toMatchObject({
        calls: ids.length,
        failedCalls: ids.filter((id) => first(id) === "failed").length,
      });
    }),
  );
});

test("ids that differ only in a counter do not pass for each other", () => {
  const sighting = (count) => `call toolu_${String(count).padStart(20, "0")}`;
  const counts = Array.from({ length: 100_000 }, (_, count) => count);
  const rows = fold(
    sightings,
    counts.map((count) => ({ type: "agent.started", data: { sighting: sighting(2 * count) } })),
  );
  expect(
    counts.filter(
      (count) => !outcomeOf(rows, sighting(2 * count)) || outcomeOf(rows, sighting(2 * count + 1)),
    ),
  ).toEqual([]);
});
