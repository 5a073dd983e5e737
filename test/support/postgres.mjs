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

const PGBOUNCER = "/usr/sbin/pgbouncer";
export const lacksPgBouncer = !existsSync(PGBOUNCER) && process.env.CAIRN_TEST_NO_SKIPS === undefined;

export const PASSWORD = "only for a scratch server";

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  return port;
}

/** A folder that the servers can use. They refuse to run as root. */
function serverFolder() {
  const folder = mkdtempSync(join(tmpdir(), "cairn-postgres-"));
  chmodSync(folder, 0o777);
  return { folder, as: { cwd: folder, ...(process.getuid() === 0 && { uid: 65534, gid: 65534 }) } };
}

/** Resolves once the program has logged that it is ready. */
function started(program, args, as, ready) {
  const server = spawn(program, args, { ...as, stdio: ["ignore", "ignore", "pipe"] });
  return new Promise((resolve, reject) => {
    let said = "";
    server.once("error", reject).once("exit", () => reject(new Error(said)));
    server.stderr.on("data", (chunk) => {
      said = (said + chunk).slice(-2000);
      if (said.includes(ready)) resolve(server);
    });
  });
}

const urlAt = (port) => `postgres://cairn:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}/postgres`;

/** With `tls`, it has a self-signed certificate. */
export async function startPostgres({ tls = false } = {}) {
  const { folder, as } = serverFolder();
  const data = join(folder, "data");
  const port = await freePort();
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
  const settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", `port=${port}`, `ssl=${tls}`];
  if (tls) {
    const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=scratch -keyout server.key -out server.crt";
    execFileSync("openssl", request.split(" "), { ...as, cwd: data, stdio: "pipe" });
  }

  let server;
  async function start() {
    const args = ["-D", data, ...settings.flatMap((setting) => ["-c", setting])];
    server = await started(join(programs, "postgres"), args, as, "ready to accept connections");
  }
  /** As a crash would: there is no checkpoint, and the next start recovers from the log. */
  async function halt() {
    server.kill("SIGQUIT");
    await once(server, "exit");
  }

  await start();
  return {
    port,
    urlAt,
    url: urlAt(port),
    restart: () => halt().then(start),
    stop: () => halt().then(() => rmSync(folder, { recursive: true })),
  };
}

/** PgBouncer in transaction mode, with two connections to the server at `target`. */
export async function startPgBouncer(target) {
  const { folder, as } = serverFolder();
  const port = await freePort();
  const settings = [
    "[databases]",
    `postgres = host=127.0.0.1 port=${target}`,
    "[pgbouncer]",
    "listen_addr = 127.0.0.1",
    `listen_port = ${port}`,
    "unix_socket_dir =",
    "auth_type = scram-sha-256",
    "auth_file = users",
    "pool_mode = transaction",
    "default_pool_size = 2",
    "server_round_robin = 1",
  ];
  writeFileSync(join(folder, "users"), `"cairn" "${PASSWORD}"\n`, { mode: 0o644 });
  writeFileSync(join(folder, "pgbouncer.ini"), settings.join("\n"), { mode: 0o644 });
  const pooler = await started(PGBOUNCER, ["pgbouncer.ini"], as, "process up");
  return {
    url: urlAt(port),
    stop: async () => {
      pooler.kill("SIGKILL");
      await once(pooler, "exit");
      rmSync(folder, { recursive: true });
    },
  };
}
