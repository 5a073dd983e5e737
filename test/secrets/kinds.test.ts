import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Redactor } from "../../projections/kernel/redaction/redact.js";
import { lacksPublicData, publicPath } from "../support/public-data.js";
import { HELD_OUT, leaks, madeUp, TUNING } from "./labelled.js";

const redactor = new Redactor({ home: "", secrets: [] });
const filled = (shape) => madeUp(shape).text;

test.each([...TUNING, ...HELD_OUT])("removes the secret from %j", (shape) => {
  const made = Array.from({ length: 20 }, (_, seed) => madeUp(shape, seed + 1));
  // One random value in some hundreds reads like a name.
  expect(made.filter(({ text, parts }) => leaks(redactor.text(text), parts)).length).toBeLessThan(2);
  const once = redactor.text(made[0].text);
  expect(redactor.text(once)).toBe(once);
});

test.each([
  ["Server=db;Pwd=§p;Encrypt=true", "Server=db;Pwd=[redacted:secret];Encrypt=true"],
  ["curl -u admin:§p https://a.example", "curl -u admin:[redacted:password] https://a.example"],
  ["/x?token=§a20&page=2", "/x?token=[redacted:secret]&page=2"],
  ["API_TOKEN=§a20 && git push", "API_TOKEN=[redacted:secret] && git push"],
  ["<password>§p</password>", "<password>[redacted:secret]</password>"],
  ["<apiToken>\n  §a20\n</apiToken>", "<apiToken>\n  [redacted:secret]\n</apiToken>"],
  ['var apiToken string = "§a20"', 'var apiToken string = "[redacted:secret]"'],
  ["TOKEN=§a300 next", "TOKEN=[redacted:secret] next"],
  ["postgres://app:a@§p@db/app?user=a@b", "postgres://app:[redacted:password]@db/app?user=a@b"],
  ["C:\\Users\\Test Surname\\app\\x.json", "~\\app\\x.json"],
  ["/Users/Test Surname/app and /mnt/c/Users/zoë/app", "~/app and ~/app"],
  ["cd /home/dev and see src/a.ts", "cd ~ and see src/a.ts"],
])("%j keeps all but the secret", (shape, expected) => {
  expect(redactor.text(filled(shape))).toBe(expected);
});

test.each([
  "GET /home/feed returns 500",
  'router.get("/home/orders", list) and <a href="/home/cart"> and /Users/42 and /home/:tab',
  "docker run -u 1000:1000 -p 8080:80 app && mkdir -p build/x1 && git push -u origin a:b",
  "mysql -u root -p app2 && ssh -p 2222 host && sshpass -f file ssh -p 2222 host",
  "docker login -u ci --password-stdin < file && gh secret set DEPLOY --body $VALUE",
  "curl -u $USER:$TOKEN https://a.example",
  "http://localhost:3000/users/@me and https://registry.example/@scope/name",
  filled("CACHE_KEY=§h40 PUBLIC_KEY=§a40 SECRET_ID=§uuid KEY_FILE=§a20 nextPageToken=§a30"),
  '"@aws-sdk/credential-providers": "^3.948.0", "jsonwebtoken": "9.0.2"',
  filled("Fix auth §h40 and the password reset for oauth2"),
  "secret: Uint8Array; token: Base64String; re_compile_pattern_with_flags_2",
  "--- PASS: TestLogin2 (0.00s)",
])("leaves %j alone", (text) => {
  expect(redactor.text(text)).toBe(text);
});

test.each([
  [
    ["curl", "-u", "admin:§p", "x"],
    ["curl", "-u", "admin:[redacted:password]", "x"],
  ],
  [
    ["docker", "login", "-p", "two words"],
    ["docker", "login", "-p", "[redacted:password]"],
  ],
  [
    ["aws", "configure", "set", "aws_secret_access_key", "§a40"],
    ["aws", "configure", "set", "aws_secret_access_key", "[redacted:secret]"],
  ],
  [
    ["sh", "-c", "mysql -p§p app"],
    ["sh", "-c", "mysql -p[redacted:password] app"],
  ],
])("the argument list %j is read as a command", (words, expected) => {
  expect(redactor.value(words.map(filled))).toEqual(expected);
});

test("a field's name counts", () => {
  const key = filled("§h40");
  expect(redactor.value({ db: { password: filled("§p") }, key })).toEqual({
    db: { password: "[redacted:secret]" },
    key,
  });
});

test.skipIf(lacksPublicData)(
  "under one line in a thousand of real transcripts loses anything but a home folder",
  () => {
    const lines = new Set();
    const gather = (_, value) => {
      if (typeof value === "string") for (const line of value.split("\n")) lines.add(line);
      return value;
    };
    for (const agent of ["claude", "codex"]) {
      for (const name of readdirSync(publicPath(`transcripts/${agent}`)).filter((file) =>
        file.endsWith(".jsonl"),
      ))
        for (const line of readFileSync(publicPath(`transcripts/${agent}/${name}`), "utf8").match(
          /^\{.*\}$/gm,
        ))
          JSON.parse(line, gather);
    }
    const altered = [...lines].filter((line) => redactor.text(line).includes("[redacted:"));
    expect(lines.size).toBeGreaterThan(20_000);
    expect(altered.length / lines.size).toBeLessThan(0.001);
  },
);
