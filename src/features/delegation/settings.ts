import * as Schema from "effect/Schema";
import {
  DELEGATION_EXAMPLE,
  type DelegationPolicy,
  DelegationSetting,
  policyOf,
  type Worker,
  WorkKind,
} from "../../../projections/delegation/policy.js";
import type { Pairing } from "../../../projections/delegation/state.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { secretIn } from "../../../projections/kernel/redaction/secret-in.js";
import { sha256Hex } from "../../engine/log/digest.js";
import { canonical } from "../../engine/log/json.js";
import { defineSetting, type Setting } from "../../platform/setting.js";

export const kind = Schema.optional(
  WorkKind.annotate({ description: "the kind of work (default: told from the files)" }),
);

export const delegationPolicy: Setting<DelegationPolicy> = defineSetting("delegation", {
  schema: DelegationSetting,
  example: DELEGATION_EXAMPLE,
  resolve: (given = {}) => withoutSecrets(policyOf(given)),
});

function withoutSecrets(policy: DelegationPolicy): DelegationPolicy {
  for (const { name, command = [], url = "", model = "" } of policy.workers) {
    const secret = secretIn([...command, url, model].join(" "), []);
    if (secret === null) continue;
    const problem = `cairn.json, in "delegation": the worker ${name} holds what looks like a ${secret.kind}.`;
    throw new CairnError("INVALID_CONFIG", problem, 'Keep it in a variable, and name that in "keyVariable".');
  }
  return policy;
}

export function pairingOf(worker: Worker, work: WorkKind): Pairing {
  return { worker: worker.name, profile: sha256Hex(canonical(worker)).slice(0, 16), kind: work };
}
