import { vi } from "vitest";
import { openLedger } from "../../src/sdk/index.js";
import { collect } from "./ledgers.js";
import { Remote } from "./remote.js";
import { everythingUnder, fetchedObjects, type Project, scratchFolder } from "./scratch.js";

/** A clone with its own key and clock. Each call opens its ledger anew, as a command would. */
export class Member {
  daysAhead = 0;
  readonly #config = scratchFolder();

  constructor(readonly project: Project) {}

  async use(action, options = {}) {
    vi.stubEnv("XDG_CONFIG_HOME", this.#config);
    if (this.daysAhead !== 0) {
      const now = Date.now() + this.daysAhead * 86_400_000;
      vi.useFakeTimers({ toFake: ["Date"], now, shouldAdvanceTime: true });
    }
    const ledger = await openLedger({ cwd: this.project.root, ...options });
    try {
      return await action(ledger);
    } finally {
      await ledger.close();
      vi.useRealTimers();
      vi.unstubAllEnvs();
    }
  }

  note = (text) => this.use((ledger) => ledger.note({ text }));
  sync = (input = {}) => this.use((ledger) => ledger.sync(input));
  erase = (id) => this.use((ledger) => ledger.erase({ id, reason: "r" }));
  key = () => this.use(async (ledger) => (await ledger.audit.key()).publicKey);
  notes = () => this.use((ledger) => collect(ledger.read({ types: ["note.added"] })));
  texts = async () => (await this.notes()).map(({ data }) => data.text);
  accept = (acceptedKeys) => this.project.write({ "cairn.json": { sync: { acceptedKeys } } });

  /** All that its folder holds, with what git has fetched unpacked. */
  everything() {
    return everythingUnder(this.project.ledger) + fetchedObjects(this.project.ledger);
  }
}

export function team(size) {
  const remote = new Remote();
  return { remote, members: Array.from({ length: size }, () => new Member(remote.clone())) };
}
