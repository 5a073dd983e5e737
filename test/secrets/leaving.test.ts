import { expect, test } from "vitest";
import { holdsSecret } from "../../projections/kernel/redaction/leaving.js";
import { Redactor } from "../../projections/kernel/redaction/redact.js";
import { SecretWatch } from "../../src/features/audit/outgoing.js";
import { HELD_OUT, madeUp, TUNING } from "./labelled.js";

const filled = (shape) => madeUp(shape).text;
const redactor = new Redactor({ home: "", secrets: [] });

test("every labelled secret stops a push, and none does once it is redacted", () => {
  const texts = [...TUNING, ...HELD_OUT].map(filled);
  expect(texts.filter((text) => !holdsSecret({ text }, []))).toEqual([]);
  expect(texts.map((text) => redactor.text(text)).filter((text) => holdsSecret({ text }, []))).toEqual([]);
});

test.each([
  filled("The token for the staging cluster, §a32"),
  `data: ${btoa(filled("DB_PASSWORD=§p"))}`,
  `next=${encodeURIComponent(filled("postgres://app:§p@db/app"))}`,
  `sent ${btoa("user:heron2heron2x")}`,
])("it finds what redaction does not: %j", (text) => {
  expect(redactor.text(text)).toBe(text);
  expect(holdsSecret(text, ["heron2heron2x"])).toBe(true);
});

test("it reads fields, keys and argument lists", () => {
  const values = [
    { password: filled("§p") },
    { [filled("ghp_§a36")]: 1 },
    ["curl", "-u", filled("admin:§p")],
  ];
  expect(values.map((value) => holdsSecret(value, []))).toEqual([true, true, true]);
});

test.each([
  "Set POSTGRES_PASSWORD=postgres, and connect to postgres://app:password@localhost/app",
  "The tests log in with password: test1234",
  `AWS documents ${"AKIA"}IOSFODNN7EXAMPLE, and GitHub ghp_${"x".repeat(36)}`,
  `The file starts with -----BEGIN ${"PRIVATE"} KEY----- and is ignored`,
  "Ask for the password:\nstep2 of the guide",
  filled("Fixed the token refresh in §h40, see 01ARZ3NDEKTSV4RRFFQ69G5FAV and toolu_§a24"),
  'cairn erase --text "a name"',
  { token: "[redacted:secret]", key: filled("§h64"), password: "required" },
])("harmless text passes: %j", (value) => {
  expect(holdsSecret({ value }, [])).toBe(false);
});

test("an erasure's digest never stops a push, and its reason can", () => {
  const token = filled("sk-§a40");
  const pushing = (type, data) => () => {
    const watch = new SecretWatch({ home: "", secrets: [] });
    watch.look({ id: "1", type, parse: () => ({ type, data }) });
    watch.refuseIfFound();
  };
  expect(pushing("event.erased", { digest: token, reason: "Asked to" })).not.toThrow();
  expect(pushing("event.erased", { digest: "", reason: token })).toThrow(/like a secret/);
  expect(pushing("deployed", { digest: token })).toThrow(/like a secret/);
});
