import { once } from "node:events";
import { createServer } from "node:http";
import { text as textOf } from "node:stream/consumers";
import fc from "fast-check";
import { Lexer, marked } from "marked";
import { expect, onTestFinished, test, vi } from "vitest";
import { oneLine } from "../../projections/kernel/text.js";
import { inert } from "../../projections/report/github-text.js";
import { MARKER } from "../../projections/report/summary.js";
import { assistant } from "../graph/support.js";
import { deposit, open } from "../support/ledgers.js";
import { Project } from "../support/scratch.js";
import { HOSTILE } from "./support.js";

const outsideCode = (markdown) => marked.parse(markdown).replace(/<code.*?<\/code>/gs, "");

test("the summary has phases, receipts, overrides, decisions, findings and diagrams, and text stays text", async () => {
  const project = assistant();
  const ledger = await open({ cwd: project.root, actor: "@admin" });
  await ledger.workflow.start({
    goal: HOSTILE,
    plan: { phases: [{ id: "build", title: `${MARKER}\n# Forged` }] },
  });
  await ledger.phase.start({ id: "build" });
  const { id } = await ledger.decision.record({ title: "Use tabs", reason: HOSTILE });
  await (await open({ cwd: project.root })).decision.approve({ id });
  const { id: receipt } = await ledger.check({ name: "test", command: ["git", "`@all`"] });
  await ledger.phase.commit({ id: "build", summary: HOSTILE, override: "See https://example.com" });
  await ledger.graph.scan();
  const summary = project.ok("report", "--format", "md");
  expect(
    summary
      .match(/^#+ \S+/gm)
      .slice(1)
      .join(),
  ).toBe("### ⚠️,### Phases,### Receipts,### Decisions,### Findings,### Code");
  for (const fact of [
    receipt,
    "test failed with exit 1",
    "1 override",
    "Use tabs",
    "without a permission check",
  ])
    expect(summary).toContain(fact);
  expect(summary).toMatch(/```mermaid\n.*p0\["build \(overridden\)"\].*```mermaid\n.*tool:create_issue/s);
  expect(outsideCode(summary.slice(MARKER.length))).not.toMatch(/<(?:img|a|script|h1|!--)|@|#12/);
  expect((await ledger.report({ at: id })).content).not.toContain("override");
  const elsewhere = await open({ cwd: project.worktree("other").root });
  await elsewhere.workflow.start({ goal: "Another branch" });
  expect((await elsewhere.report()).content).not.toContain("Findings");
});

test("any text renders as itself, with every mention inside code", () => {
  const pieces = fc.constantFrom(..."`*_~[]()<>&#@!\\|-+=:$. \n1a", "&amp;", "www.", "http://", "```");
  fc.assert(
    fc.property(fc.string({ unit: pieces, maxLength: 16 }), (text) => {
      const [block = { type: "paragraph", tokens: [] }, ...others] = Lexer.lex(inert(text));
      expect([block.type, others]).toEqual(["paragraph", []]);
      const entities = { "&lt;": "<", "&gt;": ">", "&amp;": "&" };
      const shown = block.tokens.map(({ type, text }) => {
        expect(["text", "escape", "codespan"]).toContain(type);
        return type === "text" ? text.replace(/&\w+;/g, (entity) => entities[entity]) : text;
      });
      expect(shown.join("")).toBe(oneLine(text));
      expect(outsideCode(inert(text))).not.toContain("@");
    }),
    { numRuns: 2000 },
  );
});

test("a huge workflow fits a comment, keeps every part, and says what is left out", async () => {
  const ledger = await open({ cwd: Project.repository().root });
  const phases = Array.from({ length: 180 }, (_, n) => ({ id: `p${n}`, title: "漢<".repeat(100) }));
  await ledger.workflow.start({ goal: "Big", plan: { phases } });
  await ledger.note({ text: "Careful", risks: ["It is large"] });
  const { content } = await ledger.report();
  expect(Buffer.byteLength(content)).toBeLessThanOrEqual(65_536);
  expect(content).toMatch(/and \d+ more, which do not fit.*It is large/s);
});

test("the auditor's page holds no activity unless asked, and no secret", async () => {
  const ledger = await open({ cwd: new Project().root });
  await expect(ledger.report({ format: "html" })).rejects.toMatchObject({ code: "NO_LEDGER" });
  await ledger.append([{ type: "pinged", data: { text: "a typed prompt" } }]);
  await ledger.note({ text: "shared" });
  expect((await ledger.report({ format: "html" })).content).not.toContain("a typed prompt");
  expect((await ledger.report({ format: "html", all: true })).content).toContain("a typed prompt");
  const { events } = await ledger.append([deposit(`ghp_${"a1B2".repeat(9)}`, 1)]);
  await expect(ledger.report({ format: "html" })).rejects.toMatchObject({ code: "SECRET_FOUND" });
  expect(await ledger.report({ format: "html", allow: [events[0].id], unsigned: true })).toMatchObject({
    signer: null,
  });
  await expect(ledger.report({ format: "html", at: events[0].id })).rejects.toThrow(
    "--at is only for --format md",
  );
});

/** GitHub's comments, two to a page. Each of `troubles` answers one request, unless it is null. */
async function mockGitHub(comments, user = { login: "me", type: "User" }) {
  const mock = { comments, troubles: [], requests: [] };
  const server = createServer(async (request, response) => {
    const reply = (status, body, headers = {}) =>
      response.writeHead(status, headers).end(JSON.stringify(body));
    const { pathname, searchParams } = new URL(request.url, mock.url);
    const route = `${request.method} ${pathname.replace("/repos/o/r/issues", "")}`;
    const sent = JSON.parse((await textOf(request)) || "{}");
    const trouble = mock.troubles.shift();
    mock.requests.push({ route, time: Date.now() });
    if (trouble) return reply(...trouble);
    if (request.headers.authorization !== "Bearer a-token") return reply(401, { message: "Bad credentials" });
    if (route === "GET /user")
      return user.type === "Bot" ? reply(403, { message: "Not accessible" }) : reply(200, user);
    if (route === "POST /7/comments")
      return reply(201, comments[comments.push({ id: comments.length, user, ...sent }) - 1]);
    if (route.startsWith("PATCH /comments/"))
      return reply(200, Object.assign(comments[route.split("/")[2]], sent));
    if (route !== "GET /7/comments") return reply(404, { message: "Not Found" });
    const from = Number(searchParams.get("from"));
    const link = `<${mock.url}${pathname}>; rel="first", <${mock.url}${pathname}?from=${from + 2}>; rel="next"`;
    return reply(200, comments.slice(from, from + 2), from + 2 < comments.length ? { link } : {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  mock.url = `http://127.0.0.1:${server.address().port}`;
  vi.stubEnv("GITHUB_API_URL", mock.url)
    .stubEnv("GITHUB_TOKEN", "a-token")
    .stubEnv("GITHUB_REPOSITORY", "o/r");
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close().closeAllConnections();
  });
  return { mock, ledger: await open({ cwd: new Project().root }) };
}

test.each([
  { login: "me", type: "User" },
  { login: "github-actions[bot]", type: "Bot" },
])("$login keeps one comment, on any page, and leaves another's marked comment alone", async (user) => {
  const others = ["Hello", `${MARKER} mine`, `> ${MARKER}`, "LGTM"].map((body, id) => ({
    id,
    body,
    user: { login: "other", type: "User" },
  }));
  const { mock, ledger } = await mockGitHub(structuredClone(others), user);
  const publish = async () => (await ledger.report({ pr: 7 })).comment.action;
  expect([await publish(), await publish()]).toEqual(["created", "unchanged"]);
  await ledger.workflow.start({ goal: "Ship it" });
  expect(await publish()).toBe("updated");
  expect(mock.comments).toEqual([...others, { id: 4, user, body: (await ledger.report()).content }]);
});

test("a rate limit is waited out, and a server's error is tried again", async () => {
  const { mock, ledger } = await mockGitHub([]);
  const spent = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1" };
  mock.troubles.push([502, null], [403, {}, spent], null, [429, {}, { "retry-after": "1" }]);
  expect((await ledger.report({ pr: 7 })).comment.action).toBe("created");
  expect(mock.comments).toHaveLength(1);
  expect(mock.requests[4].time - mock.requests[3].time).toBeGreaterThan(990);
});

test.each([
  [[[401, { message: "Bad credentials" }]], "NOT_ALLOWED", /401.*Bad credentials/],
  [[[404, { message: "Not Found" }]], "NOT_FOUND", /Check --pr/],
  [[[403, {}, { "retry-after": "3600" }]], "REMOTE_UNREACHABLE", /rate limit. Try again in 3600 s/],
  [Array(4).fill([429, {}, { "retry-after": "0" }]), "REMOTE_UNREACHABLE", /rate limit/],
  [[null, [500, null]], "REMOTE_UNREACHABLE", /500 to POST.*no second one/],
  [[[200, { not: "a list" }]], "REMOTE_UNREACHABLE", /not a list/],
  [[[200, [], { link: '<http://localhost:PORT/more>; rel="next"' }]], "REMOTE_UNREACHABLE", /next page/],
])("GitHub's %j ends in %s, with no further request", async (troubles, code, cause) => {
  const { mock, ledger } = await mockGitHub([]);
  mock.troubles.push(...JSON.parse(JSON.stringify(troubles).replace("PORT", new URL(mock.url).port)));
  const error = await ledger.report({ pr: 7 }).catch((thrown) => thrown);
  expect([error.code, `${error.message} ${error.hint}`]).toEqual([code, expect.stringMatching(cause)]);
  expect(mock.requests).toHaveLength(troubles.length);
});

test("without a token or a repository, nothing is sent", async () => {
  const { mock, ledger } = await mockGitHub([]);
  await expect(ledger.report({ pr: 7, repo: "o/.." })).rejects.toThrow("OWNER/NAME");
  vi.stubEnv("GITHUB_TOKEN", "").stubEnv("GH_TOKEN", "");
  await expect(ledger.report({ pr: 7 })).rejects.toThrow("no usable token");
  expect(mock.requests).toEqual([]);
});
