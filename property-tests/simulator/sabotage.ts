// Each takes one of the engine's defences away from outside, and the simulator must then find a failure.
import { Folder } from "./disk.js";

const withOpenChains = (change) => (store) => ({
  ...store,
  openChain: async (chain) => {
    const open = await store.openChain(chain);
    return Object.assign(open, await change(open, store));
  },
});

export const SABOTAGE = {
  // The engine reads back only if the chain grew by more than its own bytes, so this store hides the others'.
  "read-back": {
    store: withOpenChains((open) => {
      const append = open.append.bind(open);
      let told: number | undefined;
      return {
        append: async (bytes) => {
          const size = await append(bytes);
          told = told === undefined ? size : told + bytes.length;
          return told;
        },
      };
    }),
  },
  sync: { store: withOpenChains(() => ({ sync: async () => {} })) },
  witness: { store: withOpenChains(() => ({ witness: async () => {} })) },
  retirement: {
    fs: (fs) => ({
      ...fs,
      openSync: (path, flags) => fs.openSync(path.replace(/\.retired$/, ".lost"), flags),
    }),
  },
  "folder sync": {
    fs: (fs) => ({
      ...fs,
      fsync: (file, done) => (file.entry instanceof Folder ? done(null) : fs.fsync(file, done)),
    }),
  },
  "erasure's rescan": {
    corrected: (corrected) => {
      const erased = corrected.erased.bind(corrected);
      corrected.erased = (chain) => erased(chain, "last seen");
    },
  },
  // The remote's history keeps the erased words, since its ref already claims to leave them out.
  "replacing of a history": {
    remote: (remote) => {
      const set = remote.refs.set.bind(remote.refs);
      remote.refs.set = (chain, ref) => {
        const held = remote.refs.get(chain);
        return set(
          chain,
          held?.signed && held.signed.seal === ref.signed?.seal ? { ...ref, bytes: held.bytes } : ref,
        );
      };
    },
  },
  "erasure's finishing": {
    corrected: (corrected) => Object.assign(corrected, { finishErasures: async () => {} }),
  },
};
