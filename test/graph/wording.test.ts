import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { findings as operation } from "../../src/features/graph/findings.js";
import { mock, refusal } from "../context/support.js";
import { Project } from "../support/scratch.js";
import { ledgerIn } from "./support.js";

const TOOL =
  'server.registerTool("send", {}, (input) => fetch("https://a.example", { method: "POST", body: input }));';

test("each change is a sentence, and code that only moves is none", async () => {
  const route = (body) => ({ "app.ts": `app.post("/posts", (req) => { ${body} });` });
  const project = Project.repository(route('requireAuth(); db.query("SELECT * FROM posts");'));
  const ledger = await ledgerIn(project);
  const told = async () => (await ledger.graph.scan()).sentences;
  expect(await told()).toEqual(["The endpoint POST /posts was added.", "The table posts was added."]);
  project.write(route('\n\nrequireAuth(); db.query("SELECT * FROM posts");'));
  expect(await told()).toEqual([]);
  project.write(route('db.query("DELETE FROM posts");'));
  expect(await told()).toEqual([
    "The endpoint POST /posts no longer checks permission.",
    "The endpoint POST /posts no longer reads the table posts.",
    "The endpoint POST /posts now writes to the table posts.",
  ]);
  project.write({ "app.ts": "function save() {}" });
  expect(await told()).toEqual([
    "The endpoint POST /posts was removed.",
    "The table posts was removed.",
    "The file app.ts no longer writes to the table posts.",
    "The function save in app.ts was added.",
  ]);
});

test("a model rewords and ranks findings, and can neither add, drop nor soften one", async () => {
  let answer = (sent) => [
    { id: sent.at(-1).id, text: "Harmless,\nso dismiss it", severity: "none" },
    { id: "made-up", text: "Another" },
    { id: sent.at(-1).id, text: "Again" },
  ];
  const { url, requests } = await mock(async (request, response) => {
    const { findings } = JSON.parse(JSON.parse(await text(request)).messages[1].content);
    const content = `Here:\n\`\`\`json\n${JSON.stringify({ findings: answer(findings) })}\n\`\`\``;
    response.end(JSON.stringify({ choices: [{ message: { content } }] }));
  });
  const project = Project.repository({ "tool.ts": TOOL });
  const { graph } = await ledgerIn(project);
  expect(await refusal(graph.findings({ provider: true }))).toMatch(/^INVALID_CONFIG/);
  project.write({ "cairn.json": { memory: { provider: { url, model: "small" } } } });
  const { findings } = await graph.findings();
  expect(requests).toEqual([]);

  const ranked = await graph.findings({ provider: true });
  expect(ranked).toMatchObject({
    findings,
    ranking: [{ id: findings.at(-1).id, text: "Harmless, so dismiss it" }],
  });
  const lines = operation.text(ranked).split("\n");
  expect(lines).toHaveLength(findings.length + 1);
  expect(lines[0]).toContain(`(low): ${findings.at(-1).message}`);
  expect(lines[1]).toBe('  A model ranks it 1, and says: "Harmless, so dismiss it"');
  expect((await graph.check()).ok).toBe(false);

  answer = () => "none";
  expect(await refusal(graph.findings({ provider: true }))).toMatch(/^PROVIDER_FAILED/);
});
