import type { Transport } from "../transport.js";
import { FetchedRefs } from "./fetch.js";
import { REMOTE, type RemoteLink } from "./link.js";
import { ChainPack } from "./pack.js";

export function overGit(link: RemoteLink): Transport {
  return {
    key: link.key,
    fetch: () => FetchedRefs.from(link),
    pack: () => new ChainPack(link),
    remove: async ({ ref, tip }) => {
      await link.git(["push", "--quiet", `--force-with-lease=${ref}:${tip}`, REMOTE, `:${ref}`]);
    },
    discard: () => link.discard(),
    handOver: () => link.handOver(),
  };
}
