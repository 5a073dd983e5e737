import { createHash, randomBytes } from "node:crypto";
import { afterEach, expect, test, vi } from "vitest";
import { memoryStore } from "../../src/sdk/testing.js";
import { team } from "../decisions/support.js";
import { open } from "../support/ledgers.js";
import { everythingUnder, scratchFolder } from "../support/scratch.js";

afterEach(() => vi.useRealTimers());

const LOG = Array.from(
  { length: 3000 },
  (_, index) => `${index % 1000 === 499 ? "FAIL" : "ok"} case ${index + 1}\n`,
).join("");

test.each([
  [
    "text with a byte order mark, CRLF, escapes and no last line end",
    Buffer.from("\ufeffone\r\n\u001b[31m/home/dev/two\r\n三"),
  ],
  ["bytes that are no text", Buffer.from([0xff, 0, 10, 0xc3, 0x28])],
  ["nothing", Buffer.alloc(0)],
])("%s comes back exactly", async (_, input) => {
  const { project } = await team();
  const { id, sha256 } = JSON.parse(project.run(["pack", "add", "--json"], { input }).stdout);
  expect(sha256).toBe(createHash("sha256").update(input).digest("hex"));
  expect(project.run(["pack", "get", id], { encoding: "buffer" }).stdout).toEqual(input);
});

test("it is read by lines and by pattern", async () => {
  const { agent } = await team({ "test.log": LOG });
  const { id } = await agent.pack.add({ file: "test.log" });
  const read = async (rest) => (await agent.pack.get({ id, ...rest })).content;
  expect(await read({ lines: "2-3" })).toBe("ok case 2\nok case 3\n");
  expect(await read({ lines: "3000-" })).toBe(await read({ lines: "3000" }));
  expect(await read({ grep: "^fail", ignoreCase: true, lines: "1000-2000", context: 1 })).toBe(
    "1499-ok case 1499\n1500:FAIL case 1500\n1501-ok case 1501\n",
  );
  for (const rest of [{ lines: "0" }, { lines: "5-2" }, { lines: "1 2" }, { lines: "3001" }, { grep: "(" }])
    await expect(read(rest)).rejects.toMatchObject({ code: "INVALID_INPUT" });
  await expect(agent.pack.add({})).rejects.toMatchObject({ code: "INVALID_INPUT" });
});

test("savings count the content once, and subtract all that was shown or read back", async () => {
  const { project, agent } = await team({ "test.log": LOG });
  const receipts = project.ok("pack", "add", "test.log") + project.ok("pack", "add", "test.log");
  const [contentTokens, shownTokens] = [LOG, receipts].map(({ length }) => Math.ceil(length / 3));
  expect(await agent.pack.stats()).toMatchObject({
    packs: 1,
    contentTokens,
    shownTokens,
    savedTokens: contentTokens - shownTokens,
  });
  expect((await agent.pack.get({ id: "latest" })).savedTokens).toBe(-shownTokens);
  expect(project.ok("pack", "stats")).toContain("more than it saved");
});

test.each(["utf8", "utf16le"])(
  "a secret in %s is refused by default, and neither stored nor shown",
  async (encoding) => {
    const token = `ghp_${randomBytes(18).toString("hex")}`;
    const { project, agent } = await team({
      out: Buffer.from(
        `fine\npassword=[redacted:secret] db://me:[redacted:password]@host\n${token}\n`,
        encoding,
      ),
    });
    await agent.note({ text: "There is a ledger" });
    const { status, stderr } = project.cairn("pack", "add", "out");
    expect([status, stderr]).toEqual([1, expect.stringContaining("Line 3 looks like a token")]);
    expect((stderr + everythingUnder(project.ledger)).replaceAll("\0", "")).not.toContain(token);
    expect((await agent.pack.add({ file: "out", allowSecrets: true })).lines).toBeGreaterThan(2);
  },
);

test("expiry and cleaning take a pack's content, and never a check's output of the same content", async () => {
  const { project, agent } = await team();
  await agent.check({ name: "say", command: [process.execPath, "-e", "console.log(6 * 7)"] });
  const add = async (text, expires) => (await agent.pack.add({ text, expires })).id;
  const [short, shared, kept] = [
    await add("fleeting words", "1h"),
    await add("42\n", "1h"),
    await add("lasting", "never"),
  ];
  await add("lasting", "1h");
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 7_200_000 });
  await expect(agent.pack.get({ id: short })).rejects.toMatchObject({
    message: expect.stringContaining("expired"),
  });
  expect((await agent.pack.clean({ dryRun: true })).removed.map(({ id }) => id)).toEqual([short, shared]);
  expect(everythingUnder(project.ledger)).toContain("fleeting words");
  await agent.pack.clean();
  expect(everythingUnder(project.ledger)).not.toContain("fleeting words");
  expect((await agent.pack.list()).packs.map(({ id }) => id)).toEqual([kept]);
  expect((await agent.output({ name: "say" })).text).toBe("42\n");
  expect((await agent.pack.get({ id: await add("fleeting words") })).content).toBe("fleeting words");
});

test("erasing its event takes the content", async () => {
  const { project, agent } = await team();
  const { id, eventId } = await agent.pack.add({ text: "private words", label: "Dump" });
  await agent.erase({ id: eventId, reason: "Private" });
  await expect(agent.pack.get({ id })).rejects.toMatchObject({ code: "NOT_FOUND" });
  expect(everythingUnder(project.ledger)).not.toContain("private words");
});

test.each(["putBlob", "removeBlob"])(
  "a pack that is added during a clean is kept, with a pause at %s",
  async (step) => {
    const store = memoryStore();
    let meanwhile = null;
    const pausing = async (...args) => {
      const other = meanwhile;
      meanwhile = null;
      if (step === "removeBlob") await other?.();
      await store[step](...args);
      if (step === "putBlob") await other?.();
    };
    const { pack } = await open({ store: { ...store, [step]: pausing }, cwd: scratchFolder() });
    const [add, clean] = [() => pack.add({ text: "wanted" }), () => pack.clean({ all: true })];
    const { id } = await add();
    meanwhile = step === "putBlob" ? clean : add;
    await (step === "putBlob" ? add : clean)();
    expect((await pack.get({ id })).content).toBe("wanted");
  },
);
