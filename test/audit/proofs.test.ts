import { createHash } from "node:crypto";
import { cpSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { deposit, note, open } from "../support/ledgers.js";
import { chainFile, everythingUnder, Project, SWITCHABLE_CHECK, scratchFolder } from "../support/scratch.js";

const elsewhere = (name) => join(scratchFolder(), name);
const asStranger = (...args) =>
  new Project().run([...args, "--json"], { env: { ...process.env, HOME: scratchFolder() } });
const codesOf = ({ status, stdout }) => [status, ...JSON.parse(stdout).problems.map(({ code }) => code)];

function signedProject() {
  const project = Project.repository();
  project.ok("note", "first");
  const checkpoint = elsewhere("checkpoint");
  return { project, checkpoint, key: project.json("audit", "checkpoint", checkpoint).publicKey };
}

describe("a checkpoint", () => {
  test("is the RFC 6962 root of the seals, signed by a private key outside the repository", () => {
    const { project, checkpoint } = signedProject();
    const sha256 = (...parts) => createHash("sha256").update(Buffer.concat(parts)).digest();
    const seals = readFileSync(chainFile(project.ledger), "utf8").match(/(?<="seal":")\w+/g);
    const root = sha256(Buffer.of(1), ...seals.map((seal) => sha256(Buffer.of(0), Buffer.from(seal, "hex"))));
    expect(readFileSync(checkpoint, "utf8").split("\n").slice(1, 4)).toEqual([
      "2",
      root.toString("base64"),
      "",
    ]);
    expect(project.ok("audit", "checkpoint")).toBe(readFileSync(checkpoint, "utf8"));
    expect(statSync(join(process.env.HOME, ".config/cairn/signing.key")).mode & 0o777).toBe(0o600);
    expect(everythingUnder(project.root)).not.toContain("PRIVATE+KEY");
  });

  test("holds as the log grows, and catches a rollback and a rewrite that verify alone passes", () => {
    const { project, checkpoint } = signedProject();
    const backup = elsewhere("backup");
    cpSync(project.ledger, backup, { recursive: true });
    project.ok("note", "second");
    expect(project.json("verify", "--checkpoint", checkpoint)).toMatchObject({
      ok: true,
      unsignedCommits: 1,
    });
    project.ok("audit", "checkpoint", checkpoint);
    for (const rewrite of [
      () => cpSync(backup, project.ledger, { recursive: true }),
      () => project.ok("note", "first"),
    ]) {
      rmSync(project.ledger, { recursive: true });
      rewrite();
      project.ok("verify");
      expect(codesOf(project.cairn("verify", "--checkpoint", checkpoint, "--json"))).toEqual([
        3,
        "CHECKPOINT_MISMATCH",
      ]);
      expect(project.cairn("audit", "checkpoint")).toMatchObject({ status: 3, stdout: "" });
    }
  });

  test("counts only under a trusted key, and your own is none once cairn.json names others", () => {
    const { project, checkpoint, key } = signedProject();
    const verify = ["verify", "--dir", project.ledger, "--checkpoint", checkpoint];
    expect(codesOf(asStranger(...verify))).toEqual([1, "UNTRUSTED_SIGNATURE"]);
    expect(codesOf(asStranger(...verify, "--key", key))).toEqual([0]);
    const pair = project.json("audit", "key", "--new");
    expect(project.write({ "cairn.json": { trustedKeys: [pair.publicKey] } }).cairn(...verify).status).toBe(
      1,
    );
    project.run(["audit", "checkpoint", checkpoint], {
      env: { ...process.env, CAIRN_SIGNING_KEY: pair.privateKey },
    });
    expect(project.json(...verify).signer).toBe(pair.publicKey);
    expect(
      project.run(["audit", "checkpoint"], { env: { ...process.env, CAIRN_SIGNING_KEY: "" } }).stderr,
    ).toContain("is empty");
    expect(project.ok("note", pair.privateKey)).toContain("[redacted:private-key]");
  });

  test("reads as editors save it, and no note can be taken out of it", async () => {
    const ledger = await open({ dir: scratchFolder() });
    for (const event of [note("n"), { type: "pinged", data: {} }]) await ledger.append([event]);
    const { checkpoint: text } = await ledger.audit.checkpoint({ all: true });
    const verifying = (content) => {
      const checkpoint = elsewhere("checkpoint");
      writeFileSync(checkpoint, content);
      return ledger.verify({ checkpoint });
    };
    for (const saved of [`\ufeff${text.replaceAll("\n", "\r\n")}`, `\n\n${text}\n`, text.trimEnd()])
      expect((await verifying(saved)).ok).toBe(true);
    await expect(verifying(text.slice(0, text.lastIndexOf("cairn/")))).rejects.toThrow(/taken out/);
    await expect(verifying(`Checkpoint\n${text}`)).rejects.toThrow(/line 1/);
  });
});

describe("a proof", () => {
  test("shows a stranger one event, and none of the words beside it", async () => {
    const ledger = await open({ dir: scratchFolder() });
    for (let index = 0; index < 6; index++) await ledger.append([note("earlier")]);
    const { events } = await ledger.append([note("neighbour"), note("shown"), note("neighbour")]);
    const out = elsewhere("proof");
    await ledger.audit.prove({ event: events[1].id, out });
    const verify = ["verify", "--proof", out, "--key", (await ledger.audit.key()).publicKey];
    const text = readFileSync(out, "utf8");
    expect(text).not.toMatch(/neighbour|earlier/);
    expect(JSON.parse(asStranger(...verify).stdout)).toMatchObject({ ok: true, event: events[1] });
    for (const [from, to] of [
      ["shown", "shewn"],
      ["tester", "taster"],
      ['"number": 7', '"number": 6'],
    ]) {
      writeFileSync(out, text.replace(from, to));
      expect(codesOf(asStranger(...verify))).toEqual([3, "PROOF_INVALID"]);
    }
  });

  test("shows that one checkpoint extends another, and cannot be made the other way round", () => {
    const { project, checkpoint, key } = signedProject();
    const [later, proof] = [elsewhere("later"), elsewhere("proof")];
    const { id } = project.json("note", "second");
    project.ok("audit", "checkpoint", later);
    project.ok("audit", "prove", "--from", checkpoint, "--checkpoint", later, "--out", proof);
    expect(codesOf(asStranger("verify", "--proof", proof, "--key", key))).toEqual([0]);
    writeFileSync(proof, JSON.stringify({ ...JSON.parse(readFileSync(proof, "utf8")), paths: [[]] }));
    expect(codesOf(asStranger("verify", "--proof", proof, "--key", key))).toEqual([3, "PROOF_INVALID"]);
    expect(project.cairn("audit", "prove", "--from", later, "--checkpoint", checkpoint).status).toBe(2);
    expect(project.cairn("audit", "prove", id, "--checkpoint", checkpoint).stderr).toContain(
      "does not cover",
    );
  });
});

describe("a bundle", () => {
  test("answers every read as the ledger did, with no ledger present, and refuses a write", () => {
    const project = Project.repository(SWITCHABLE_CHECK);
    project.start(["a", "b"]);
    const { id } = project.json("check", "test");
    project.ok("phase", "commit", "a", "--summary", "s");
    const reads = [
      ["status"],
      ["resume"],
      ["log"],
      ["phase", "list"],
      ["workflow", "report"],
      ["output", "test"],
      ["audit", "diff", id],
      ["audit", "gate"],
      ["status", "--at", id],
    ];
    const answers = reads.map((args) => project.ok(...args));
    const bundle = elsewhere("bundle");
    const { signer } = project.json("audit", "export", bundle, "--outputs");
    rmSync(project.ledger, { recursive: true });

    expect(reads.map((args) => project.ok(...args, "--dir", bundle))).toEqual(answers);
    expect(JSON.parse(asStranger("status", "--dir", bundle).stdout).checks).toMatchObject([
      { standing: "fresh" },
    ]);
    expect(JSON.parse(asStranger("verify", bundle).stdout)).toMatchObject({
      ok: true,
      events: 6,
      signer: null,
      warnings: { length: 1 },
    });
    expect(JSON.parse(asStranger("verify", bundle, "--key", signer).stdout)).toMatchObject({
      ok: true,
      signer,
    });
    expect(
      codesOf(asStranger("verify", bundle, "--key", project.json("audit", "key", "--new").publicKey)),
    ).toEqual([1, "UNTRUSTED_SIGNATURE"]);
    expect(project.json("note", "n", "--dir", bundle).error.code).toBe("LEDGER_READ_ONLY");
    expect(existsSync(project.ledger)).toBe(false);
    writeFileSync(bundle, readFileSync(bundle, "utf8").replaceAll("\n", "\r\n"));
    expect(project.cairn("verify", bundle)).toMatchObject({
      status: 3,
      stderr: expect.stringContaining("line endings"),
    });
  });

  test("holds no activity unless asked, no secret unless allowed, and replaces no other file", async () => {
    const ledger = await open({ dir: scratchFolder() });
    const { events } = await ledger.append([deposit(`ghp_${"a1".repeat(18)}`, 1)]);
    await ledger.append([{ type: "pinged", data: {} }]);
    const out = elsewhere("bundle");
    await expect(ledger.audit.export({ out })).rejects.toMatchObject({
      code: "SECRET_FOUND",
      message: expect.stringContaining(events[0].id),
    });
    expect(everythingUnder(join(out, ".."))).toBe("");
    expect((await ledger.audit.export({ out, allow: [events[0].id] })).events).toBe(1);
    await ledger.erase({ id: events[0].id, reason: "a token" });
    expect((await ledger.audit.export({ out, all: true })).events).toBe(3);
    writeFileSync(out, "my notes");
    await expect(ledger.audit.export({ out })).rejects.toThrow(/another kind/);
  });
});

test("a diff names what changed and the events that did it", () => {
  const project = Project.repository();
  project.start(["a", "b"]);
  const [from, started, committed] = [
    ["note", "n"],
    ["phase", "start", "a"],
    ["phase", "commit", "a", "--summary", "s"],
  ].map((args) => project.json(...args).id);
  project.ok("phase", "start", "b");
  const { changes, events } = project.json("audit", "diff", from, committed);
  expect(events.map(({ id }) => id)).toEqual([started, committed]);
  expect(changes.filter(({ path }) => path.at(-1) === "status")).toMatchObject([
    {
      projection: "cairn.workflows",
      path: ["phases", "a", "status"],
      before: "pending",
      after: "completed",
      events: [started, committed],
    },
  ]);
  expect(project.json("audit", "diff", "2020-01-01").events).toHaveLength(7);
  expect(project.json("audit", "diff", from, from).changes).toEqual([]);
  expect(project.cairn("audit", "diff", committed, from).status).toBe(2);
});

test("`audit diff` shows tasks, decisions and memories, and none of their indexes", () => {
  const project = Project.repository();
  project.ok("task", "add", "Lexer", "--id", "lexer");
  const from = project.json("note", "from here").id;
  project.ok("task", "claim", "lexer");
  const decision = project.json("decision", "record", "Use tabs", "--reason", "Habit").id;
  const memory = project.json("memory", "propose", "The tests need TZ=UTC").id;
  const { changes } = project.json("audit", "diff", from);
  expect(new Set(changes.map(({ key }) => key))).toEqual(
    new Set(["task:lexer", `decision:${decision}`, `memory:${memory}`]),
  );
  expect(changes).toContainEqual(expect.objectContaining({ path: ["status"], after: "claimed" }));
});
