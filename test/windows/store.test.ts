import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { memoryStore, storeContract } from "../../src/sdk/testing.js";
import { everythingUnder, filesUnder, PACKAGE_ROOT } from "../support/scratch.js";
import { bundled, node, onWindows, WindowsProject, windowsPath } from "./machine.js";

onWindows("the folder store's contract", () => {
  let outcomes = {};
  beforeAll(() => {
    const script = bundled(`import { storeAt } from "./src/engine/open.js";
      import { storeContract } from "./src/sdk/testing/contract.js";
      (async () => {
        const outcomes = {};
        let count = 0;
        for (const { name, run } of storeContract(() => storeAt(process.cwd() + "/журнал" + count++)))
          outcomes[name] = await run().then(() => process.platform, (error) => error.stack);
        console.log(JSON.stringify(outcomes));
      })();`);
    const { root } = new WindowsProject({ "contract.cjs": script });
    const { stdout, stderr } = node(["contract.cjs"], { cwd: root });
    expect(stderr).toBe("");
    outcomes = JSON.parse(stdout);
  });

  test.each(storeContract(memoryStore))("$name", ({ name }) => expect(outcomes[name]).toBe("win32"));
});

onWindows("the folder store", () => {
  test("an erasure removes blobs and the cache, and the chain goes on", () => {
    const project = new WindowsProject({ "notes.txt": "a private matter\n".repeat(5000) });
    project.ok("check", "--", "node", "-p", "fs.readFileSync('notes.txt', 'utf8')");
    const [{ id }] = project.json("log", "--type", "check.ran").events;
    expect(everythingUnder(join(project.ledger, "blobs"))).toContain("a private matter");
    project.write({ ".cairn/cache/old/segment": "a private matter" });
    project.ok("erase", id, "--reason", "Asked for");
    expect(everythingUnder(project.ledger)).not.toContain("a private matter");

    project.ok("note", "Afterwards");
    expect(project.json("verify")).toMatchObject({ ok: true, warnings: [] });
    expect(filesUnder(project.ledger).filter((file) => /\.(?:retired|tmp)$/.test(file))).toEqual([]);
  });

  test("processes that race to make a ledger write one chain, and lose nothing", () => {
    const project = new WindowsProject({
      "write.mjs": `import { pathToFileURL } from "node:url";
        const { openLedger } = await import(pathToFileURL(${JSON.stringify(windowsPath(join(PACKAGE_ROOT, "dist/lib/index.js")))}));
        const ledger = await openLedger();
        for (let count = 0; count < 20; count++) await ledger.note({ text: "Note " + count });
        await ledger.close();`,
      "race.cjs": `for (const _ of [1, 2, 3]) require("child_process").spawn("node", ["write.mjs"], { stdio: "inherit" });`,
    });
    expect(node(["race.cjs"], { cwd: project.root }).stderr).toBe("");
    expect(project.json("verify")).toMatchObject({ ok: true, chains: [{ events: 60 }] });
  });
});
