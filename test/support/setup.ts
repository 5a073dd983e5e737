import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll } from "vitest";

// npm keeps its registry settings and cache, and everything else gets a home of its own.
process.env.npm_config_userconfig ??= join(homedir(), ".npmrc");
process.env.npm_config_cache ??= join(homedir(), ".npm");
for (const name of Object.keys(process.env)) {
  if (
    /^(?:GIT_|GITHUB_|CI_|XDG_|CLAUDE|CODEX_|COPILOT_|CURSOR_|GEMINI_|OPENCODE|(?:AI_)?AGENT$|CAIRN_(?!TEST_))/.test(
      name,
    )
  )
    delete process.env[name];
}
const root = realpathSync.native(mkdtempSync(join(tmpdir(), "cairn-test-")));
mkdirSync(join(root, "home"));
Object.assign(process.env, {
  CAIRN_TEST_ROOT: root,
  HOME: join(root, "home"),
  USERPROFILE: join(root, "home"),
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "test",
  GIT_COMMITTER_EMAIL: "test@example.com",
});
afterAll(() => rmSync(root, { recursive: true, force: true }));

fc.configureGlobal({ seed: Number(process.env.CAIRN_TEST_SEED ?? 20270102) });
