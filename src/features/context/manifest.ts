import {
  MANIFEST_EXAMPLE,
  type Manifest,
  ManifestSetting,
  manifestOf,
} from "../../../projections/context/manifest.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { sha256Hex } from "../../engine/log/digest.js";
import { canonical } from "../../engine/log/json.js";
import { defineSetting, type Setting } from "../../platform/setting.js";
import type { Workspace } from "../../platform/workspace.js";

/** The hash is of the parsed manifest, so spacing, key order and spelt-out defaults do not change it. */
export type HashedManifest = Manifest & { readonly hash: string };

export const manifestSetting: Setting<HashedManifest | null> = defineSetting("context", {
  schema: ManifestSetting,
  example: MANIFEST_EXAMPLE,
  resolve: (given) => {
    const manifest = given && manifestOf(given);
    return manifest ? { ...manifest, hash: sha256Hex(canonical(manifest)) } : null;
  },
});

export async function requireManifest(here: Workspace): Promise<HashedManifest> {
  const manifest = await here.setting(manifestSetting);
  if (manifest !== null) return manifest;
  const hint = `Declare your documents: {"context": ${MANIFEST_EXAMPLE}}`;
  throw new CairnError("INVALID_CONFIG", 'cairn.json has no "context" section.', hint);
}
