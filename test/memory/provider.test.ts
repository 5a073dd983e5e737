// The answers of real endpoints, which differ in small ways.

import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { team } from "../decisions/support.js";

const KEY = "made-up-key-0123456789";

/** `reply` is given the JSON of a good answer. */
async function asking(reply, path = "/v1") {
  const { project, agent } = await team();
  const { id } = await agent.note({ text: "The import was slow" });
  const answer = JSON.stringify({ candidates: [{ text: "Batch imports, as </think> says", sources: [id] }] });
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    const [status, body] = reply(answer);
    response.writeHead(status).end(typeof body === "string" ? body : JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  vi.stubEnv("CAIRN_API_KEY", KEY);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close().closeAllConnections();
  });
  const url = `http://127.0.0.1:${server.address().port}${path}`;
  project.write({ "cairn.json": { memory: { provider: { url, model: "mock" } } } });
  return { requests, agent };
}

const completion = (content) => [200, { choices: [{ message: { content } }] }];

test.each([
  "ANSWER",
  "<think>Perhaps\n```json\n{}\n```\n</think>\nANSWER",
  "So I should answer.</think>\r\n```json\r\nANSWER\r\n```",
])("the answer is found in %j", async (form) => {
  const { agent } = await asking((answer) => completion(form.replace("ANSWER", answer)));
  expect((await agent.memory.consolidate({ provider: true })).additions).toMatchObject([
    { text: "Batch imports, as </think> says" },
  ]);
});

test("Azure gets its query and its header", async () => {
  const { agent, requests } = await asking(completion, "/openai/deployments/d?api-version=2024-10-21");
  await agent.memory.consolidate({ provider: true });
  expect(requests.map(({ url, headers }) => [url, headers["api-key"]])).toEqual([
    ["/openai/deployments/d/chat/completions?api-version=2024-10-21", KEY],
  ]);
});

test.each([[{ error: { message: `Wrong key:\n${KEY}` } }], [{ error: "Wrong key" }], ["Wrong key"]])(
  "the reason in %j is shown, and the key is not",
  async (body) => {
    const { agent } = await asking(() => [401, body]);
    const { message } = await agent.memory.consolidate({ provider: true }).catch((error) => error);
    expect(message).toContain("status 401: Wrong key");
    expect(message).not.toContain(KEY);
  },
);
