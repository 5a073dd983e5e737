// A git remote as `sync` sees it: refs, each moved by a compare-and-swap of its own, and no clock.
import { CairnError } from "../../projections/kernel/errors.js";
import { NO_HEAD } from "../../src/engine/log/seal.js";
import { parseSignedHead } from "../../src/engine/log/signed-head.js";
import { isChainName, sourceOf } from "../../src/engine/log/source.js";
import { machine } from "./host.js";
import { world } from "./world.js";

/** Other processes run while a request travels, and its sender can die. */
async function travel() {
  await new Promise((resolve) => world.later(world.random.below(20), resolve));
  world.systemCall();
}

export class Remote {
  key = "remote";
  /** By the chain that each ref's name says: its `tip`, `bytes`, `signed` head and `erased` ids. */
  refs = new Map();
  #tips = 0;

  async fetch() {
    await travel();
    const refs = new Map(this.refs);
    const remotes = [...refs].map(([chain, { tip, signed, erased }]) => {
      const isStray = signed?.chain !== chain;
      return { chain, tip, signed: isStray ? null : signed, erased, isStray };
    });
    const offerOf = ({ chain, signed }) => {
      const { bytes } = refs.get(chain);
      const incoming = {
        source: { ...sourceOf(bytes), host: machine.host },
        info: { chain, size: bytes.length, witness: null },
        from: NO_HEAD,
      };
      return { chain, head: signed, signer: signed.signer, open: async () => incoming };
    };
    return {
      chains: new Map(remotes.filter(({ chain }) => isChainName(chain)).map((one) => [one.chain, one])),
      strays: remotes.flatMap(({ chain, tip, isStray }) => (isStray ? { name: chain, ref: chain, tip } : [])),
      isChecked: () => false,
      markChecked: () => {},
      offersOf: async (wanted) => wanted.map(offerOf),
      runsOf: ({ name }) => [refs.get(name).bytes],
      close: () => {},
    };
  }

  pack() {
    const updates = [];
    return {
      begin: (chain, lease, parent) => updates.push({ chain, lease, extends: parent !== null, parts: [] }),
      add: (commits) => updates.at(-1).parts.push(commits),
      end: (head, erased) => Object.assign(updates.at(-1), { head, erased }),
      send: async () => {
        const isMend = ({ chain }) => Number(chain.includes("mend"));
        for (const update of updates.toSorted((one, other) => isMend(other) - isMend(one))) {
          const { chain, head, erased, parts } = update;
          const held = await this.#leased(chain, update.lease);
          const bytes = Buffer.concat(update.extends ? [held.bytes, ...parts] : parts);
          update.tip = String(++this.#tips);
          this.refs.set(chain, { tip: update.tip, bytes, signed: parseSignedHead(chain, head), erased });
        }
        return updates.map(({ tip }) => tip);
      },
      discard: () => {},
    };
  }

  async remove({ name, tip }) {
    await this.#leased(name, tip);
    this.refs.delete(name);
  }

  discard() {}
  handOver() {}

  async #leased(chain, lease) {
    await travel();
    const held = this.refs.get(chain);
    if (held?.tip === lease) return held;
    world.note("lostPush");
    throw new CairnError("REMOTE_UNREACHABLE", "stale info", "Try again.");
  }
}
