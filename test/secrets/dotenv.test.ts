import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { Redactor } from "../../projections/kernel/redaction/redact.js";
import { surroundingsOf } from "../../src/engine/surroundings.js";
import { Project } from "../support/scratch.js";
import { madeUp } from "./labelled.js";

const random = madeUp("§a32").text;
const redacted = (folder, text) => new Redactor(surroundingsOf(folder, [])).text(text);
const ignoring = (files) => Project.repository({ ".gitignore": ".env*\n.dev.vars\n" }).write(files);

test.each([
  [".env", "DB_PASSWORD=heron2heron2x\n", "heron2heron2x"],
  [".env", '\ufeffDB_PASSWORD="heron2heron2x"\r\nPORT=3000\r\n', "heron2heron2x"],
  [".env", "# Keys\rPORT=3000\rDB_PASSWORD=heron2heron2x\r", "heron2heron2x"],
  [".env.local", "export API_TOKEN='heron2heron2x' # staging\n", "heron2heron2x"],
  [".env", "DATABASE_URL=postgres://app:heron2heron2x@db/app\n", "heron2heron2x"],
  ["server/.dev.vars", `BILLING=${random}\n`, random],
  ["apps/web/.env.production", `STRIPE_KEY=${random}\n`, random],
])("a value in %s is removed wherever it appears: %j", (path, content, secret) => {
  expect(redacted(ignoring({ [path]: content }).root, `expected ${secret} here`)).toBe(
    "expected [redacted:secret] here",
  );
});

test("settings, plain words, templates and committed files stay", () => {
  const project = Project.repository({ ".env.test": "DB_PASSWORD=otter7otter7x\n" }).write({
    ".env": `DB_PASSWORD=postgres\nHOST=db-1.example.com\nNEXT_PUBLIC_KEY=${random}\nAPI_KEY=your-api-key-goes-here\n`,
    ".env.example": "DB_PASSWORD=plum4plum4x\n",
  });
  const text = `otter7otter7x postgres db-1.example.com ${random} your-api-key-goes-here plum4plum4x`;
  expect(redacted(project.root, text)).toBe(text);
});

test.skipIf(process.platform === "win32")("a pipe named .env is not read", () => {
  const { root } = ignoring({});
  execFileSync("mkfifo", [join(root, ".env")]);
  expect(redacted(root, "some text")).toBe("some text");
});

test("a long-lived process learns of a new value", async () => {
  const project = ignoring({});
  const surroundings = surroundingsOf(project.root, []);
  expect(surroundings.secrets).not.toContain("heron2heron2x");
  project.write({ ".env": "DB_PASSWORD=heron2heron2x\n" });
  await vi.waitFor(() => expect(surroundings.secrets).toContain("heron2heron2x"), 5000);
});
