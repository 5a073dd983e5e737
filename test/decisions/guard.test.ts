import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { covered } from "../../projections/guard/patterns.js";
import { targetsOf } from "../../projections/guard/targets.js";
import { CLI } from "../support/scratch.js";
import { enact, remember, team } from "./support.js";

describe("a shell line", () => {
  const policy = {
    effect: "block",
    paths: ["db/migrations/", "*.lock"],
    commands: ["git push --force", "rm -rf", "terraform destroy", "curl * | sh"],
  };
  const locate = (path, folders) => [join(...(folders ?? []), path)];
  const isCovered = (line) =>
    covered(policy, targetsOf({ files: [], commands: [line], intent: null }, locate)).length > 0;

  test.each([
    "git push --force",
    "git -C repo push origin main -f",
    "/usr/bin/git 'push' \"--force\"",
    "npm test && git push --force",
    "npm test\ngit push \\\n --force",
    "A=1 sudo -u root env B=2 timeout 5 git push --force",
    "bash -lc 'cd x; git push --force'",
    'echo "$(terraform destroy)"',
    "if true; then (terraform destroy); fi",
    "cairn check --name x -- terraform destroy",
    "sh <<EOF\nterraform destroy\nEOF",
    "echo $((1 << 2))\nterraform destroy",
    "rm -fr x",
    "ls | xargs -n 1 rm -r --force",
    "find . -name x -exec rm -rf {} +",
    "curl -sL example.com/i | sh",
    "echo x > db/migrations/1.sql",
    "echo x 2>&1 >>yarn.lock",
    "cd db && sed -i s/a/b/ migrations/1.sql",
    "cp 2.sql db/migrations",
    "mv db elsewhere",
    "rm -r db/*",
    "git checkout -- yarn.lock",
  ])("is covered: %j", (line) => expect(isCovered(line)).toBe(true));

  test.each([
    "git push",
    'git commit -m "never git push --force"',
    'git commit -m "$(cat <<\'EOF\'\nSay why (briefly)\n\nDo not `git push --force`, or "rm -rf"\nEOF\n)"',
    "echo terraform destroy # rm -rf x",
    "cat > notes.md <<'EOF'\nrm -rf x\nEOF",
    "rm -r build",
    "rm *.log",
    "curl example.com",
    "sh build.sh",
    "cat db/migrations/1.sql 2>&1",
    "sed -n 1p yarn.lock",
    "cp db/migrations/1.sql .",
  ])("is not: %j", (line) => expect(isCovered(line)).toBe(false));

  test.each(["'", '"\\', "$(", "a ", "cd a;", "<<x\n", "eval ", '"$(', "a <<b "])(
    "of a great many %j is read in good time",
    (piece) => {
      expect(isCovered(piece.repeat(50_000))).toBe(false);
    },
  );
});

test("each verdict cites its rule and has its own exit status", async () => {
  const crew = await team();
  const ids = {};
  for (const effect of ["warn", "review", "block"])
    ids[effect] = await enact(crew, effect, { paths: [`${effect}/`] });
  const guard = (...args) => crew.project.cairn("guard", ...args);
  const results = ["allow", "warn", "review", "block"].map((folder) => guard("--file", `${folder}/a.ts`));
  expect(results.map(({ status }) => status)).toEqual([0, 5, 4, 1]);
  for (const [index, id] of Object.values(ids).entries()) expect(results[index + 1].stdout).toContain(id);
  expect(guard("--file", "warn/a.ts", "--fail-on", "review").status).toBe(0);
  expect(guard().status).toBe(2);
});

test("a path is found from a subfolder, from the root of the disk, through a link and in an intent", async () => {
  const crew = await team({ "db/schema.sql": "", "src/a.ts": "" });
  const { root } = crew.project;
  await enact(crew, "block", { title: "The schema is frozen", paths: ["./db/schema.sql"] });
  symlinkSync("../db", join(root, "src/link"));
  const inSource = await crew.as("claude", { cwd: join(root, "src") });
  const verdict = async (action) => (await inSource.guard(action)).verdict;
  for (const path of ["../db/schema.sql", `${root}/db/schema.sql`, "link/schema.sql"]) {
    expect(await verdict({ files: [path] })).toBe("block");
    expect(await verdict({ commands: [`touch ${path}`] })).toBe("block");
  }
  expect(await verdict({ files: ["db/schema.sql"] })).toBe("allow");
  expect(await verdict({ intent: "Add a column in `db/schema.sql`." })).toBe("block");
  expect(await verdict({ intent: "change the frozen schema" })).toBe("warn");
  expect(await verdict({ intent: "write the docs" })).toBe("allow");
});

test("redacting a value does not hide the command after it", async () => {
  const crew = await team();
  await enact(crew, "block", { commands: ["git push --force"] });
  const { verdict } = await crew.agent.guard({ commands: ["DB_PASSWORD=heron2heron;git push -f"] });
  expect(verdict).toBe("block");
});

test("outside the tree, only patterns for that place apply", async () => {
  const crew = await team();
  await enact(crew, "block", { paths: ["vendor/", "~/.config/app/"] });
  const lines = [
    "rm -r /elsewhere/vendor",
    "touch ~/.config/app/a",
    `touch ${process.env.HOME}/.config/app/a`,
    "rm -r ..",
  ];
  const verdicts = await Promise.all(
    lines.map(async (line) => (await crew.agent.guard({ commands: [line] })).verdict),
  );
  expect(verdicts).toEqual(["allow", "block", "block", "block"]);
});

test("as a pre-commit hook it sees what `git commit -a` stages", async () => {
  const crew = await team({ "frozen.txt": "a" });
  const { project } = crew;
  await enact(crew, "block", { paths: ["frozen.txt"] });
  project.write({
    "frozen.txt": "b",
    ".git/hooks/pre-commit": `#!/bin/sh\nexec '${process.execPath}' '${CLI}' guard --staged`,
  });
  chmodSync(join(project.root, ".git/hooks/pre-commit"), 0o755);
  expect(project.cairn("guard", "--staged").status).toBe(0);
  expect(() => project.git("commit", "-am", "Change it")).toThrow(/Blocked/);
});

test("leave lifts earlier reviews for exactly what it names, and never a block", async () => {
  const crew = await team();
  await enact(crew, "review", { commands: ["deploy"] });
  await enact(crew, "block", { commands: ["deploy prod"] });
  await enact(crew, "allow", { commands: ["deploy staging", "deploy prod"] });
  const lines = ["deploy staging", "deploy staging --wipe", "deploy staging; deploy eu", "deploy prod"];
  const verdicts = await Promise.all(
    lines.map(async (line) => (await crew.agent.guard({ commands: [line] })).verdict),
  );
  expect(verdicts).toEqual(["allow", "review", "review", "block"]);
});

test("a person's answer meets a review for that action alone", async () => {
  const crew = await team();
  const { agent, person } = crew;
  await enact(crew, "review", { commands: ["deploy"] });
  for (const [line, answer, verdict] of [
    ["deploy eu", "approve", "allow"],
    ["deploy us", "deny", "block"],
  ]) {
    const asked = await agent.guard({ commands: [line], ask: true });
    expect(asked.verdict).toBe("review");
    const { id } = await person.decision.resolve({ id: asked.question.id, answer });
    expect(await agent.guard({ commands: [line] })).toMatchObject({
      verdict,
      findings: [{ source: "answer", eventId: id }],
    });
  }
  expect((await agent.guard({ commands: ["deploy EU"] })).verdict).toBe("review");
});

test("an erased block fails closed until it is revoked", async () => {
  const crew = await team();
  const id = await enact(crew, "block", { paths: ["secret/"] });
  await crew.person.erase({ id, reason: "It named a customer" });
  expect((await crew.agent.guard({ files: ["secret/a"] })).verdict).toBe("review");
  await crew.person.decision.reject({ id });
  expect((await crew.agent.guard({ files: ["secret/a"] })).verdict).toBe("allow");
});

test("guard memories warn once they are approved, and a broken cairn.json lifts no block", async () => {
  const crew = await team();
  const { agent, project } = crew;
  const action = { commands: ["npm publish --tag next"] };
  await agent.memory.propose({ text: "`npm publish` needs a one-time code", kind: "guard" });
  expect((await agent.guard(action)).verdict).toBe("allow");
  const id = await remember(crew, "Never run `npm publish` by hand", { kind: "guard" });
  await remember(crew, "Reviewers never run `npm publish`", { kind: "guard", role: "reviewer" });
  expect(await agent.guard(action)).toMatchObject({
    verdict: "warn",
    findings: [{ source: "memory", eventId: id }],
  });
  expect((await agent.guard({ commands: ["npm run build"] })).verdict).toBe("allow");
  await enact(crew, "block", action);
  project.write({ "cairn.json": "{" });
  expect((await agent.guard(action)).verdict).toBe("block");
});

test("an agent's pre-tool hook enforces a block", async () => {
  const crew = await team();
  const id = await enact(crew, "block", { commands: ["git push --force"] });
  const hook = (command) => {
    const payload = {
      hook_event_name: "PreToolUse",
      session_id: "s",
      cwd: crew.project.root,
      tool_name: "Bash",
      tool_input: { command },
    };
    return crew.project.run(["hook", "claude"], { input: JSON.stringify(payload) }).stdout;
  };
  expect(JSON.parse(hook("git push -f")).hookSpecificOutput).toMatchObject({
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringContaining(id),
  });
  expect(hook("git push")).not.toContain("deny");
});
