import {
  MANIFEST_EXAMPLE,
  type Manifest,
  ManifestSetting,
  manifestOf,
} from "../../../projections/context/manifest.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { sha256Hex } from "../../engine/log/digest.js";
import { canonical } from "../../engine/log/json.js";
import type { Workspace } from "../../platform/workspace.js";

/** The hash is of what the manifest means, so spacing, key order and spelt-out defaults do not change it. */
export type HashedManifest = Manifest & { readonly hash: string };

export async function findManifest(here: Workspace): Promise<HashedManifest | null> {
  const setting = (await here.config()).section("context", ManifestSetting, MANIFEST_EXAMPLE);
  if (setting === undefined) return null;
  const manifest = manifestOf(setting);
  return { ...manifest, hash: sha256Hex(canonical(manifest)) };
}

export async function requireManifest(here: Workspace): Promise<HashedManifest> {
  const manifest = await findManifest(here);
  if (manifest !== null) return manifest;
  const hint = `Declare your documents: {"context": ${MANIFEST_EXAMPLE}}`;
  throw new CairnError("INVALID_CONFIG", 'cairn.json has no "context" section.', hint);
}
