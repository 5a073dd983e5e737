import type { LogName } from "../../../../projections/kernel/event.js";
import { randomDigits } from "../../log/ids.js";
import { chainNamedBy } from "../naming.js";
import type { Disk } from "./disk.js";
import { FAILED_SUFFIX, headsPath, RETIRED_SUFFIX } from "./layout.js";

const EMPTY_WAIT_MS = 500;
const POLL_MS = 10;

export class Ownership {
  /** The disk that failed a sync may refuse the marker too, so this process also remembers. */
  readonly #retiredHere = new Set<string>();
  readonly #disk: Disk;

  constructor(disk: Disk) {
    this.#disk = disk;
  }

  async ownChain(root: string, log: LogName, prefix: string): Promise<string> {
    const { fs, machine } = this.#disk;
    const marker = headsPath(root, "clone");
    const secret = await this.#firstWritten(marker, () => randomDigits(32, machine.host));
    // Every writer uses the first writer's host name, so that containers which share the folder share its chain.
    const host = await this.#firstWritten(headsPath(root, "host"), machine.hostname);
    // Opening it for writing makes an overlay file system copy it, so containers of one image get different birth times.
    const { ino, birthtimeNs } = this.#disk.withFile(marker, "r+", (file) =>
      fs.fstatSync(file, { bigint: true }),
    );
    const identity = [secret, host, ino, birthtimeNs].join("\n");
    return chainNamedBy(
      identity,
      log,
      prefix,
      (chain) => this.#retiredHere.has(chain) || fs.existsSync(retiredPath(root, chain)),
    );
  }

  async #firstWritten(path: string, content: () => string): Promise<string> {
    if (!this.#disk.fs.existsSync(path)) await this.#disk.publish(path, content(), { keepsFirst: true });
    for (let waitedMs = 0; ; waitedMs += POLL_MS) {
      const text = this.#disk.fs.readFileSync(path, "utf8");
      if (text !== "" || waitedMs >= EMPTY_WAIT_MS) return text;
      // Without hard links, the first writer may not have filled it yet.
      await this.#disk.machine.host.sleep(POLL_MS);
    }
  }

  /** Only the marker counts. If it cannot be written, this process must stay on the chain that the others write. */
  async retireRepaired(root: string, chain: string, repairedAt: string): Promise<void> {
    await this.#disk.publish(retiredPath(root, chain), repairedAt);
  }

  retire(root: string, chain: string): void {
    this.#retiredHere.add(chain);
    // An empty file needs no room and no sync, so a failing disk is most likely to take it.
    this.#disk.withFile(retiredPath(root, chain), "a", () => {});
    this.#disk.machine.handOver?.(retiredPath(root, chain));
  }

  /** Also leaves word for the next writer, which closes the chain. */
  retireFailed(root: string, chain: string): void {
    try {
      this.#disk.withFile(headsPath(root, chain + FAILED_SUFFIX), "a", () => {});
    } finally {
      this.retire(root, chain);
    }
  }

  isRetiredHere(chain: string): boolean {
    return this.#retiredHere.has(chain);
  }
}

export function retiredPath(root: string, chain: string): string {
  return headsPath(root, chain + RETIRED_SUFFIX);
}
