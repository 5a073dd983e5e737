import type { LogName } from "../../../projections/kernel/event.js";
import { sha256Hex } from "../log/digest.js";

const NAME_LENGTH = 20;

/** The first chain that is not retired, of the series that an identity gives. */
export function chainNamedBy(
  identity: string,
  log: LogName,
  prefix: string,
  isRetired: (chain: string) => boolean = () => false,
): string {
  let chain = identity;
  do chain = `${log}/${prefix}${sha256Hex(chain).slice(0, NAME_LENGTH)}`;
  while (isRetired(chain));
  return chain;
}
