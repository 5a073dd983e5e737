// Makes a Windows in a scratch folder, once for all of these tests.
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export default function setup({ provide }) {
  const folder = resolve(process.env.CAIRN_TEST_WINDOWS_NODE ?? "");
  const node = join(folder, "node.exe");
  if (process.platform === "win32" || !existsSync(node) || spawnSync("wine", ["--version"]).error) return;

  const root = mkdtempSync(join(tmpdir(), "cairn-wine-"));
  const [prefix, tools] = [join(root, "prefix"), join(root, "tools")];
  for (const path of [prefix, tools]) mkdirSync(path);
  // The overrides keep Wine from fetching its browser and .NET, and from adding to the user's menus.
  const overrides = "mscoree,mshtml,winemenubuilder.exe=";
  const env = { WINEPREFIX: prefix, WINEDEBUG: "-all", WINEDLLOVERRIDES: overrides, LC_ALL: "C.UTF-8" };
  const run = (program, ...args) =>
    spawnSync(program, args, { env: { ...process.env, ...env, HOME: root }, stdio: "ignore" });
  run("wineserver", "--persistent=300");
  run("wine", "winecfg", "-v", "win10");

  copyFileSync(join(import.meta.dirname, "taskkill.cjs"), join(tools, "taskkill.cjs"));
  writeFileSync(join(tools, "taskkill.cmd"), '@node "%~dp0taskkill.cjs" %*\r\n');
  provide("wine", { env, node, path: [tools, folder] });
  return () => {
    run("wineserver", "--kill");
    run("wineserver", "--wait");
    rmSync(root, { recursive: true, force: true });
  };
}
