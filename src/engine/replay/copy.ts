import type { Store } from "../stores/store.js";
import { Catalog } from "./catalog.js";
import { CorrectedStore } from "./corrected.js";
import { offersOf } from "./offers.js";
import type { Pulled } from "./pull.js";
import { finishReceivedErasures } from "./scrub.js";

/** Gives `to` every commit of `from`'s work log that it lacks, with the same bytes and seals. */
export async function copyWorkLog(from: Store, to: Store): Promise<Pulled> {
  const target = new CorrectedStore(to);
  const held = await to.chains(["work"]);
  const all = await offersOf(new CorrectedStore(from), null);
  const offers = all.filter(
    ({ chain, head }) => !held.some((info) => info.chain === chain && info.witness?.seal === head.seal),
  );
  if (offers.length === 0) return { events: 0, forks: [], problems: [] };
  const { pull } = await import("./pull.js");
  const pulled = await pull(target, offers, {
    catalog: new Catalog([]),
    isDryRun: false,
    allowsFuture: true,
    isOwn: () => true,
  });
  await finishReceivedErasures(target);
  return pulled;
}
