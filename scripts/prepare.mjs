// Builds the package for npm, which calls this in a clone. It is JavaScript, since no tool may be installed yet.

import { execFileSync, execSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";

const { _PACOTE_NO_PREPARE_, INIT_CWD, npm_config_global, npm_config_location, npm_execpath } = process.env;
/** `npm pack` prints the tarball's name, and nothing else belongs beside it. */
const TO_STDERR = ["ignore", 2, 2];
const here = fs.realpathSync(".");

const isHere = (path) => fs.existsSync(path) && fs.realpathSync(path) === here;
const npm = (args, options) => execFileSync(process.execPath, [npm_execpath, ...args], options);

/** An inner npm inherits the outer one's flags, unless it is told otherwise. */
function install(cwd, ...command) {
  const flags = ["--no-global", "--location=project", "--ignore-scripts", "--no-audit", "--no-fund"];
  npm([...command, "--prefix", cwd, ...flags], { cwd, stdio: TO_STDERR });
}

/**
 * Up to npm 11, the install that should give a git URL's temporary clone its tools inherits `--global`. So it replaces
 * the package's global folder, with its dependencies, by a link to that clone. Returns the link, if that has happened.
 */
function strayLink() {
  const isGlobal = npm_config_global === "true" || npm_config_location === "global";
  if (!isGlobal || !/_cacache.tmp.git-clone/.test(here)) return null;
  const folder = join(npm(["root", "--global"], { encoding: "utf8" }).trim(), "cairnlog");
  return isHere(folder) ? folder : null;
}

/** The outer npm may still be unpacking the same versions there, so nothing is deleted or overwritten. */
function restoreDependencies(folder) {
  const { dependencies } = JSON.parse(fs.readFileSync("package.json", "utf8"));
  const scratch = fs.mkdtempSync(join(here, "dependencies-"));
  fs.writeFileSync(join(scratch, "package.json"), JSON.stringify({ dependencies }));
  install(scratch, "install");
  const options = { recursive: true, force: false, verbatimSymlinks: true };
  fs.cpSync(join(scratch, "node_modules"), join(folder, "node_modules"), options);
}

// For a git URL npm calls this twice: in that install, and again before it packs the clone. One build is enough.
if (_PACOTE_NO_PREPARE_ && isHere(INIT_CWD)) process.exit();

const folder = strayLink();
if (folder !== null) fs.unlinkSync(folder);
if (!fs.existsSync("node_modules/tsx")) install(here, "ci", "--include=dev");
execSync("npm run build", { stdio: TO_STDERR });
if (folder !== null) restoreDependencies(folder);
