import { describe, expect, test } from "vitest";
import { SYSTEM_HOST } from "../../src/engine/host.js";
import { EncodedEvent, encodeCommit } from "../../src/engine/log/encode.js";
import { encodeHeader } from "../../src/engine/log/header.js";
import { firstIdAfter } from "../../src/engine/log/ids.js";
import { NO_HEAD } from "../../src/engine/log/seal.js";
import { collect, open, storeHolding } from "../support/ledgers.js";

const chain = "work/abc";
const at = "2027-01-02T10:00:00.000Z";
const event = (type, facts, words) => new EncodedEvent({ type, v: 1, at, actor: "a", facts, words });
const following = ({ head }, ...texts) =>
  encodeCommit(
    texts.map((text) => event("note.added", null, { text })),
    head,
    firstIdAfter(head.lastId, { ...SYSTEM_HOST, now: () => 0 }),
  );

const header = encodeCommit(
  [encodeHeader(chain, 0)],
  NO_HEAD,
  firstIdAfter("", { ...SYSTEM_HOST, now: () => 0 }),
);
const one = following(header, "one", "één");
const two = following(one, "two");
const rival = following(one, "rival");
const three = following(two, "three");

async function scan(parts, witness = null) {
  const bytes = Buffer.concat(parts.map((part) => part.bytes ?? Buffer.from(part)));
  const ledger = await open({ store: storeHolding([{ chain, bytes, witness }]) });
  const verification = await ledger.verify();
  const texts = verification.ok ? (await collect(ledger.read())).map(({ data }) => data.text) : null;
  return { ...verification, ledger, texts, voids: verification.chains[0].voids.map(({ reason }) => reason) };
}

describe("what counts", () => {
  test("commits in order, without the header", async () => {
    expect(await scan([header, one, two], two.head)).toMatchObject({
      events: 3,
      texts: ["one", "één", "two"],
      voids: [],
      warnings: [],
    });
  });

  test("the loser of a race is void", async () => {
    expect(await scan([header, one, two, rival, three])).toMatchObject({
      texts: ["one", "één", "two", "three"],
      voids: ["lost-race"],
    });
  });

  test("a torn write is void, wherever it was torn", async () => {
    for (let length = 2; length < rival.bytes.length - 1; length++) {
      const { texts, voids } = await scan([header, one, rival.bytes.subarray(0, length), two]);
      expect(texts).toEqual(["one", "één", "two"]);
      expect(voids).toContain("unsealed");
    }
  });

  test("junk of any length is void", async () => {
    const junk = Buffer.alloc(40 * 1024 * 1024, "x");
    const { texts, chains } = await scan([header, one, junk, two]);
    expect(texts).toEqual(["one", "één", "two"]);
    expect(chains[0].voidBytes).toBe(junk.length + 1);
  });

  test("a commit may be far larger than a block", async () => {
    const large = following(one, ...Array(12).fill("x".repeat(1_000_000)));
    expect(await scan([header, one, large, following(large, "last")])).toMatchObject({
      events: 15,
      voids: [],
    });
  });

  test("a witness that is behind or missing is only a warning", async () => {
    expect(await scan([header, one, two], one.head)).toMatchObject({
      ok: true,
      warnings: [expect.stringContaining("behind")],
    });
    expect(await scan([header, one, two])).toMatchObject({
      ok: true,
      warnings: [expect.stringContaining("missing")],
    });
  });
});

describe("damage", () => {
  test("a removed commit is placed by line and byte, and stops readers", async () => {
    const { problems, ledger } = await scan([header, one, three]);
    expect(problems).toEqual([
      {
        code: "LEDGER_DAMAGED",
        chain,
        line: 9,
        offset: one.head.end + 1,
        message: expect.stringContaining("commit 2 was changed or removed"),
      },
    ]);
    await expect(collect(ledger.read())).rejects.toMatchObject({ code: "LEDGER_DAMAGED" });
  });

  test("a swapped-in commit is caught by the next one, or by the witness", async () => {
    expect((await scan([header, one, rival, three])).problems[0].message).toMatch(/does not follow/);
    expect((await scan([header, one, rival], two.head)).problems[0].message).toMatch(
      /not the one that was acknowledged/,
    );
  });

  test("a cut tail is caught by the witness", async () => {
    expect((await scan([header, one], two.head)).problems[0].message).toMatch(/cut off/);
  });

  test("every changed byte is caught", async () => {
    const bytes = Buffer.concat([header.bytes, one.bytes, two.bytes]);
    const missed = [];
    for (let index = 0; index < bytes.length; index++) {
      const changed = Buffer.from(bytes);
      changed[index] ^= 1;
      if ((await scan([changed], two.head)).ok) missed.push(index);
    }
    expect(missed).toEqual([]);
  });

  test("a chain under another name is not accepted", async () => {
    const foreign = encodeCommit(
      [encodeHeader("work/other", 0)],
      NO_HEAD,
      firstIdAfter("", { ...SYSTEM_HOST, now: () => 0 }),
    );
    expect((await scan([foreign])).problems[0].message).toMatch(/not this chain's header/);
  });

  test("a newer format asks for an upgrade", async () => {
    const future = encodeCommit(
      [event("chain.started", { format: 2 }, {})],
      NO_HEAD,
      firstIdAfter("", { ...SYSTEM_HOST, now: () => 0 }),
    );
    await expect(scan([future])).rejects.toMatchObject({ code: "UNSUPPORTED_FORMAT" });
  });
});

test("ids keep rising when the clock goes back", () => {
  const later = firstIdAfter("", { ...SYSTEM_HOST, now: () => 2_000_000_000_000 });
  const steps = Array.from({ length: 100 }, () =>
    firstIdAfter(later, { ...SYSTEM_HOST, now: () => 1_000_000_000_000 }),
  );
  expect(steps.every((id) => id > later)).toBe(true);
  expect(new Set(steps).size).toBe(100);
});
