// Holds Cairn's table of issuers to secretlint's recommended rules. A rule that they add fails here until it has a shape.
import { lintSource } from "@secretlint/core";
import { creator, rules } from "@secretlint/secretlint-rule-preset-recommend";
import { expect, test, vi } from "vitest";
import { holdsSecret } from "../../projections/kernel/redaction/leaving.js";
import { Redactor } from "../../projections/kernel/redaction/redact.js";
import { leaks, madeUp } from "./labelled.js";

const DRAWS = 15;
const pem = (kind, body) => `-----BEGIN ${kind}PRIVATE KEY-----\n${body}\n-----END ${kind}PRIVATE KEY-----`;
const each = (prefixes, rest) => prefixes.split(" ").map((prefix) => prefix + rest);

const SHAPES = {
  "1password": [`ops_${btoa(JSON.stringify({ secretKey: madeUp("§a61").text, srpX: madeUp("§h64").text }))}`],
  anthropic: ["sk-ant-api03-§w93AA"],
  aws: ["aws_secret_access_key = §b39A", "AKIA§u16"],
  basicauth: ["https://ci:§w16@a.example.org", "ftp://ci:§a12@a.example.org"],
  "database-connection-string": each(
    "mongodb mongodb+srv mysql jdbc:mysql postgresql",
    "://app:§a14@db.internal/app",
  ),
  databricks: ["dapi§h32", "dapi§h32-2"],
  docker: ["dckr_pat_§w27"],
  figma: ["figd_§w40"],
  gcp: [JSON.stringify({ private_key_id: "1", private_key: pem("", "MII§b200") })],
  github: [...each("ghp gho ghu ghs ghr", "_§a36"), "github_pat_§a22_§a59"],
  gitlab: ["glpat-§w20"],
  grafana: ["glc_§b32", "glc_§b120==", "glsa_§a32_§h8"],
  groq: ["gsk_§a52"],
  "hashicorp-vault": ["hvs.§w95", "hvb.§w140", "hvr.§w95"],
  huggingface: ["hf_§c34"],
  linear: ["lin_api_§a40"],
  notion: ["ntn_§d11§a35"],
  npm: ["npm_§a36", "//a.example/:_authToken=§uuid", "https://§h40:x-oauth-basic@github.com/a/b.git"],
  openai: [...each("sk-proj sk-svcacct sk-admin", "-§w74T3BlbkFJ§w73A"), "sk-§a20T3BlbkFJ§a20"],
  privatekey: [pem("RSA ", "MII§b200"), pem("OPENSSH ", "b3BlbnNzaC1rZXktdjE§b200")],
  sendgrid: ["SG.§a22.§a43"],
  shopify: each("shppa shpca shpat shpss", "_§a32"),
  slack: [
    ...each("xoxb xoxp xapp xoxa xoxo xoxr", "-§d12-§d12-§a24"),
    "https://hooks.slack.com/services/T§u8/B§u8/§a24",
  ],
  vercel: each("vcp vci vca vcr vck", "_§a24"),
};

// Its profiler searches all earlier marks at each new one.
vi.spyOn(performance, "mark").mockReturnValue(undefined);

const nameOf = (id) => id.replace("@secretlint/secretlint-rule-", "");

async function rulesThatFind(content) {
  const options = { id: "@secretlint/secretlint-rule-aws", options: { enableIDScanRule: true } };
  const config = { rules: [{ id: creator.meta.id, rule: creator, rules: [options] }] };
  // Some rules read only the files in which they expect a secret.
  const [filePath, ext] = content.includes("_authToken") ? [".npmrc", ""] : ["package.json", ".json"];
  const source = { content, filePath, ext, contentType: "text" };
  const { messages } = await lintSource({ source, options: { config } });
  return messages.map(({ ruleId }) => nameOf(ruleId));
}

test("every rule that finds secrets has a shape", () => {
  const scanners = rules.map(({ meta }) => nameOf(meta.id)).filter((name) => name !== "filter-comments");
  expect(Object.keys(SHAPES)).toEqual(scanners.sort());
});

test.each(Object.entries(SHAPES))(
  "what the rule %s finds is redacted, and stops a push",
  async (rule, shapes) => {
    const redactor = new Redactor({ home: "", secrets: [] });
    for (const shape of shapes) {
      for (let seed = 1; seed <= DRAWS; seed++) {
        const { text, parts } = madeUp(shape, seed);
        expect(await rulesThatFind(text), text).toContain(rule);
        expect(
          [leaks(redactor.text(text), parts.length > 0 ? parts : [text]), holdsSecret(text, [])],
          text,
        ).toEqual([false, true]);
      }
    }
  },
);
