import { expect, test } from "vitest";
import { secretsIn } from "../../projections/kernel/redaction/known.js";
import { Redactor } from "../../projections/kernel/redaction/redact.js";

const redactor = (secrets = []) => new Redactor({ home: "/srv/agent", secrets });

// Secrets are assembled here, so that no scanner takes this file for a leak.
const random = (length) => "q7Zk2Rm9Xv4Tb8Lc".repeat(8).slice(0, length);
const upper = random(16).toUpperCase();
const pem = (end) => `-----BEGIN RSA PRIVATE KEY-----\n${random(64)}\n${random(64)}${end}`;

test.each([
  ...[
    "ghp_",
    "ghs_",
    "github_pat_",
    "glpat-",
    "npm_",
    "hf_",
    "whsec_",
    "xoxb-",
    "xapp-",
    "sk-",
    "sk-ant-api03-",
    "sk-proj-",
  ].map((prefix) => [`used ${prefix}${random(36)} here`, random(20)]),
  ...["sk_live_", "rk_test_", "AIza", "ya29.", "pypi-AgE", `SG.${random(22)}.`].map((prefix) => [
    `(${prefix}${random(35)})`,
    random(20),
  ]),
  [`id AKIA${upper}`, upper],
  [`id ASIA${upper}`, upper],
  [`eyJ${random(20)}.eyJ${random(20)}.${random(30)}`, random(20)],
  [pem("\n-----END RSA PRIVATE KEY-----"), random(64)],
  [pem(""), random(64)],
  [JSON.stringify({ key: pem("\n-----END RSA PRIVATE KEY-----") }), random(64)],
  ["postgres://app:s3cr3t@db.example/app", "s3cr3t"],
  ["postgres://app:%40s3cr3t@db/app", "s3cr3t"],
  ["PASSWORD=*Xk29fLq!", "Xk29fLq"],
  ["PASSWORD='$2b9Lkq7z'", "9Lkq7z"],
  ['password: "(9fLq2xk"', "9fLq2xk"],
  ["PASSWORD=my.pass9", "pass9"],
  ["redis://:p@ssw0rd@cache", "ssw0rd"],
  [`hooks.slack.com/services/T000/B000/${random(24)}`, random(24)],
  [`curl -H "Authorization: Basic dXNlcjpwYXNz"`, "dXNlcjpwYXNz"],
  [`sent Bearer ${random(24)}`, random(24)],
  ["DB_PASSWORD=letmein npm start", "letmein"],
  ["export DB_PASS='two words'", "words"],
  [`aws_secret_access_key = ${random(20)}/${random(19)}`, random(19)],
  [`{"apiKey": "${random(24)}"}`, random(24)],
  [`{\\"client_secret\\":\\"${random(24)}\\"}`, random(24)],
  ['password: "correct horse"', "horse"],
  ["password: hunter2", "hunter2"],
  ["the password is hunter22", "hunter22"],
  [`mysql --password ${random(10)}`, random(10)],
  [`https://example.com/?a=1&access_token=${random(16)}&b=2`, random(16)],
  [`//registry.example/:_authToken=${random(16)}`, random(16)],
  [`X-Api-Key: ${random(16)}`, random(16)],
  ["see /home/dev/app and /Users/dev/app", "dev"],
  ["at file:///home/dev/app/main.js:3", "dev"],
  ["C:\\Users\\dev\\app", "dev"],
  ["in /srv/agent/app", "agent"],
])("removes the secret from %j", (text, secret) => {
  const subject = redactor();
  const redacted = subject.text(text);
  expect(redacted).not.toContain(secret);
  expect(subject.count).toBeGreaterThan(0);
  expect(redactor().text(redacted)).toBe(redacted);
});

test.each([
  "commit 9f2c1ab4e5d60718293a4b5c6d7e8f9012345678",
  "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
  "integrity sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg==",
  "ids 01ARZ3NDEKTSV4RRFFQ69G5FAV and 123e4567-e89b-12d3-a456-426614174000",
  "src/auth/token.ts:42:7, src/pages/home/index.tsx, /api/users/42 and /srv/agents/list",
  "https://example.com/home/dev, http://localhost:3000/a@b and git@example.com:org/repo.git",
  "task-runner-configuration-defaults and sk-learn-compatible-estimator-wrapper",
  "Use the staging key, and rotate the token: expired ones fail",
  "the password is required, and the secret is missing",
  "max_tokens=4096 token_count: 123456 token: 2048 tokenizer=cl100k_base",
  "const token = await getToken(); password: string; apiKey: process.env.API_KEY",
  "token = response.data.token2; secret=load_secret(name)",
  "TOKEN=$GITHUB_TOKEN PASSWORD=<yours> postgres://app:$PASSWORD@db",
  "SECRET=$S3_SECRET PASSWORD=%DB2_PASS% token=**** token: '{{ secrets.S3_KEY }}'",
  "key: cache-v2-linux, primary_key=id, idempotency key=order-1234",
  "Bearer authentication is on; pass --token with the value",
  "TOKEN_FILE=/run/secrets/token secret=/run/secrets/db PWD=/work/app",
  "# pass 12, tests_passed=12, bypass=always",
])("leaves %j alone", (text) => {
  expect(redactor().text(text)).toBe(text);
});

test("the value after a secret flag goes, in an argument list", () => {
  expect(redactor().value(["login", "--token", "abc", "--no-token", "x"])).toEqual([
    "login",
    "--token",
    "[redacted:secret]",
    "--no-token",
    "x",
  ]);
});

test("the values of secret variables go, whatever they look like, unless they are plain words", () => {
  const secrets = secretsIn({ DEPLOY_TOKEN: "blue-42-heron", PGPASSWORD: "postgres", BUILD: "build-12345" });
  expect(redactor(secrets).text("blue-42-heron postgres build-12345")).toBe(
    "[redacted:secret] postgres build-12345",
  );
});

test.each([
  "token=",
  "://a:",
  "eyJ-",
  "-----BEGIN PRIVATE KEY-----",
  "--a",
  "sk-",
  "password: '",
  "/home/",
  "secret=a.a",
  "echo a | secret put ",
  "A1Q~",
])("a megabyte of %j is redacted to the end", (unit) => {
  const text = `${unit.repeat(1_000_000 / unit.length)}\n\n. ghp_${random(36)}`;
  expect(redactor().text(text).slice(-20)).toBe("\n\n. [redacted:token]");
});
