// `transcript.ts FILE CWD CALLS OUTPUT_BYTES SEED` writes a Claude Code transcript: sessions of 200 calls, in turns of 20.
import { closeSync, openSync, writeSync } from "node:fs";
import { notes } from "./data.ts";

const [path = "", cwd = "", ...numbers] = process.argv.slice(2);
const [calls = 0, outputBytes = 0, seed = 1] = numbers.map(Number);
const texts = notes(500, seed).map(({ data }) => data.text);
const output = texts.join("\n").slice(0, outputBytes);
const file = openSync(path, "w");

function linesOf(call: number): object[] {
  const id = (kind: string, count = call): string => `${kind}_${seed}_${String(count).padStart(20, "0")}`;
  const text = texts[call % texts.length] as string;
  const tools = [
    { name: "Bash", input: { command: `npm test -- ${text.slice(0, 60)}` } },
    { name: "Edit", input: { file_path: `${cwd}/src/${call % 500}.ts`, old_string: text, new_string: "" } },
    { name: "Read", input: { file_path: `${cwd}/src/${call % 499}.ts` } },
  ];
  const usage = { input_tokens: 9, cache_read_input_tokens: 20_000, output_tokens: 90 };
  const use = { type: "tool_use", id: id("toolu"), ...tools[call % tools.length] };
  const result = {
    type: "tool_result",
    tool_use_id: id("toolu"),
    is_error: call % 21 === 0,
    content: output,
  };
  const timestamp = new Date(Date.UTC(2026, 0) + call * 1000).toISOString();
  return [
    ...(call % 20 === 0 ? [{ type: "user", promptId: id("prompt"), message: { content: text } }] : []),
    { type: "assistant", message: { id: id("msg"), model: "model", content: [use], usage } },
    { type: "user", message: { content: [result] } },
  ].map((line) => ({ ...line, cwd, timestamp, sessionId: id("session", Math.floor(call / 200)) }));
}

for (let call = 0; call < calls; call++)
  writeSync(
    file,
    linesOf(call)
      .map((line) => `${JSON.stringify(line)}\n`)
      .join(""),
  );
closeSync(file);
