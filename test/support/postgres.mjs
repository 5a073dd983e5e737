// A scratch PostgreSQL server on loopback, from the programs that Debian's package installs.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

const VERSIONS = "/usr/lib/postgresql";
const programs =
  process.env.CAIRN_TEST_POSTGRES ??
  (existsSync(VERSIONS) && join(VERSIONS, readdirSync(VERSIONS).sort().at(-1), "bin"));

/** Tests that need a server are skipped without one, except where that would hide a gap. */
export const lacksPostgres =
  !(programs && existsSync(join(programs, "initdb"))) && process.env.CAIRN_TEST_NO_SKIPS === undefined;

export const PASSWORD = "only for a scratch server";

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  return port;
}

export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), "cairn-postgres-"));
  const data = join(folder, "data");
  const port = await freePort();
  // The server refuses to run as root.
  const as = { cwd: folder, ...(process.getuid() === 0 && { uid: 65534, gid: 65534 }) };
  chmodSync(folder, 0o777);
  writeFileSync(join(folder, "password"), PASSWORD, { mode: 0o644 });
  const setup = [
    "--no-sync",
    "--username=cairn",
    "--pwfile=password",
    "--auth=scram-sha-256",
    "--encoding=UTF8",
    "--no-locale",
  ];
  execFileSync(join(programs, "initdb"), [...setup, data], { ...as, stdio: "pipe" });

  let server;
  async function start() {
    const settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", `port=${port}`];
    server = spawn(
      join(programs, "postgres"),
      ["-D", data, ...settings.flatMap((setting) => ["-c", setting])],
      { ...as, stdio: ["ignore", "ignore", "pipe"] },
    );
    await new Promise((resolve, reject) => {
      let said = "";
      server.once("exit", () => reject(new Error(said)));
      server.stderr.on("data", (chunk) => {
        said = (said + chunk).slice(-2000);
        if (said.includes("ready to accept connections")) resolve();
      });
    });
  }
  /** As a crash would: there is no checkpoint, and the next start recovers from the log. */
  async function halt() {
    server.kill("SIGQUIT");
    await once(server, "exit");
  }

  await start();
  const urlAt = (at) => `postgres://cairn:${encodeURIComponent(PASSWORD)}@127.0.0.1:${at}/postgres`;
  return {
    port,
    urlAt,
    url: urlAt(port),
    restart: () => halt().then(start),
    stop: () => halt().then(() => rmSync(folder, { recursive: true })),
  };
}
