// Repositories as other people's git sets them up.

import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { findRepository } from "../../src/engine/locate.js";
import { branchOf, checkoutsIn, headIn, originsOf, stashesIn } from "../../src/platform/reflog.js";
import { tableMoves } from "../../src/platform/reftable.js";
import { open } from "../support/ledgers.js";
import { Remote } from "../support/remote.js";
import { Project, scratchFolder } from "../support/scratch.js";
import { lacksTools, TOOLS } from "../support/tools.js";

afterEach(() => vi.unstubAllEnvs());

describe.skipIf(lacksTools)("with reftable", () => {
  const useReftable = (hash = "sha1") =>
    vi
      .stubEnv("PATH", `${TOOLS}${delimiter}${process.env.PATH}`)
      .stubEnv("GIT_DEFAULT_REF_FORMAT", "reftable")
      .stubEnv("GIT_DEFAULT_HASH", hash);

  test.each(["sha1", "sha256"])("and %s, the branch and the reflogs are git's", (hash) => {
    useReftable(hash);
    const project = Project.repository();
    const repository = findRepository(project.root);
    expect([project.git("rev-parse", "--show-ref-format"), branchOf(repository)]).toEqual([
      "reftable\n",
      "main",
    ]);
    project.git("switch", "-qc", "naïve/login");
    for (const name of ["one", "two", "three"])
      project.write({ "README.md": name }).git("stash", "-qm", name);
    project.git("stash", "drop", "-q", "stash@{1}");
    expect(stashesIn(repository)).toEqual(["On naïve/login: three", "On naïve/login: one"]);

    const before = checkoutsIn(repository);
    // Enough for several blocks of each kind.
    for (let count = 0; count < 30; count++)
      project.git("commit", "--allow-empty", "-qm", "long ".repeat(60));
    project.git("branch", "-m", "renamed");
    const tags = Array.from({ length: 500 }, (_, n) => `create refs/tags/${"v".repeat(n % 50)}${n} HEAD\n`);
    project.git("-c", `alias.tags=!printf '${tags.join("")}' | git update-ref --stdin`, "tags");
    project.git("update-ref", "BISECT_HEAD", "HEAD");
    project.commitAll();
    for (const compact of [() => {}, () => project.git("pack-refs", "--all")]) {
      compact();
      expect(branchOf(repository)).toBe("renamed");
      expect(originsOf(repository, "renamed").map(({ branch }) => branch)).toEqual(["naïve/login", "main"]);
      expect(headIn(repository)).toBe(project.git("log", "-1", "--format=%h %s").trim());
      expect(tableMoves(repository.gitDir, "refs/heads/main").map(({ to }) => `${to}\n`)).toEqual([
        project.git("rev-parse", "main"),
      ]);
      expect(checkoutsIn(repository)).toBeGreaterThan(before + 30);
    }

    expect(branchOf(findRepository(project.worktree("other").root))).toBe("other");
    project.git("switch", "-q", "--detach");
    expect(branchOf(repository)).toBe(null);
  });

  test("a workflow keeps its branch through a sync", async () => {
    useReftable();
    const remote = new Remote();
    const [author, reader] = [
      await open({ cwd: remote.clone().root }),
      await open({ cwd: remote.clone().root }),
    ];
    await author.workflow.start({ goal: "Log in" });
    await author.sync();
    await reader.sync();
    expect((await reader.status({ workflow: "main" })).workflow).toMatchObject({ branch: "main" });
  });
});

test("a repository that git distrusts is not said to lack its remote or its commits", async () => {
  const ledger = await open({ cwd: new Remote().clone().root });
  await ledger.note({ text: "n" });
  vi.stubEnv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
  for (const call of [() => ledger.sync(), () => ledger.audit.gate({ head: "HEAD" })])
    await expect(call()).rejects.toMatchObject({
      message: expect.stringContaining("dubious ownership"),
      hint: expect.stringContaining("git config --global --add safe.directory /"),
    });
});

test("sync has the settings that the user includes for this branch, and each only once", async () => {
  const headers = [];
  const server = createServer((request, response) => {
    headers.push(request.headers["x-from"]);
    response.writeHead(404).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const folder = scratchFolder();
  const header = (name) => `[http]\nextraHeader = X-From: ${name}\n`;
  const conditions = { branch: "onbranch:work/*", other: "onbranch:ma*", folder: "gitdir:**" };
  const includes = Object.entries(conditions).map(([name, condition]) => {
    writeFileSync(join(folder, name), header(name));
    return `[includeIf "${condition}"]\npath = ${name}\n`;
  });
  writeFileSync(join(folder, "config"), [header("always"), includes[2], includes[1], includes[0]].join(""));
  const project = Project.repository();
  project.git("switch", "-qc", "work/login");
  project.git("remote", "add", "origin", `http://127.0.0.1:${server.address().port}/team.git`);
  vi.stubEnv("GIT_CONFIG_GLOBAL", join(folder, "config"));
  await expect((await open({ cwd: project.root })).sync()).rejects.toThrow("not found");
  expect(headers).toEqual(["always, folder, branch"]);
});

test("a host that refuses the refs after a long banner is explained", async () => {
  const remote = new Remote();
  const hook = `#!/bin/sh\necho "${"Welcome. ".repeat(300)}"\necho "Only branches and tags"\nexit 1\n`;
  writeFileSync(join(remote.root, "hooks/pre-receive"), hook, { mode: 0o755 });
  const ledger = await open({ cwd: remote.clone().root });
  await ledger.note({ text: "n" });
  await expect(ledger.sync()).rejects.toMatchObject({
    message: expect.stringContaining("Only branches and tags"),
    hint: expect.stringMatching(/allow pushes to refs\/cairn.*cairn sync URL/),
  });
});
