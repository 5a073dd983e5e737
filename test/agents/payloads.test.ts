import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { abridged } from "../../src/features/agents/hooks/abridge.js";
import { CLI, Project } from "../support/scratch.js";

const MEBIBYTE = 1024 * 1024;

test("any object is still JSON once abridged, and fits the budget", () => {
  const objects = fc.dictionary(fc.string(), fc.jsonValue({ stringUnit: "binary", depthSize: "large" }));
  const property = fc.property(
    objects,
    fc.integer({ min: 100, max: 600 }),
    fc.nat(2),
    (value, budget, indent) => {
      const json = JSON.stringify(value, null, indent);
      const text = abridged(Buffer.from(json), budget);
      expect(JSON.parse(text)).toBeTypeOf("object");
      if (Buffer.byteLength(json) <= budget) expect(text).toBe(json);
      expect(text.length).toBeLessThan(budget + 32);
    },
  );
  fc.assert(property, { numRuns: 300 });
});

test("a long string keeps both ends, the fields after it stay, and a cut payload is no JSON", () => {
  const json = `\uFEFF${JSON.stringify({ output: `first${'é\n"\u0001'.repeat(900)}exit 3`, name: "Stop" })}\r\n`;
  expect(JSON.parse(abridged(Buffer.from(json), 400))).toEqual({
    output: expect.stringMatching(/^first.*exit 3$/s),
    name: "Stop",
  });
  expect(abridged(Buffer.from(json.slice(0, -5)), 400)).toBe("");
});

test.each([
  ["many objects", () => `[${"{},".repeat(8 * MEBIBYTE)}{}]`],
  ["deep lists", () => "[".repeat(12 * MEBIBYTE) + "]".repeat(12 * MEBIBYTE)],
  ["one string", () => `"€${"x".repeat(24 * MEBIBYTE)}"`],
])("a call with 24 MiB of %s is recorded within a heap of 64 MiB", (_, response) => {
  const project = Project.repository();
  const call = {
    session_id: "s",
    hook_event_name: "PostToolUse",
    tool_name: "Bash",
    tool_input: { command: "ls" },
  };
  const input = Buffer.from(`{"tool_response":${response()},${JSON.stringify(call).slice(1)}`);
  const args = ["--max-old-space-size=64", CLI, "hook", "claude"];
  const { status, stderr } = spawnSync(process.execPath, args, {
    cwd: project.root,
    input,
    encoding: "utf8",
  });
  expect([status, stderr]).toEqual([0, ""]);
  expect(project.json("log", "--type", "agent.tool_called").events).toMatchObject([
    { data: { command: "ls" } },
  ]);
});
