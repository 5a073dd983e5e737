import { GraphSetting, rulesOf, SETTING_EXAMPLE } from "../../../projections/graph/settings.js";
import type { Setting } from "../../platform/setting.js";
import { defineSetting } from "../../platform/setting.js";
import type { ScanTarget } from "./target.js";

export const graphSettings: Setting<Pick<ScanTarget, "exclude" | "rules" | "settings">> = defineSetting(
  "graph",
  {
    schema: GraphSetting,
    example: SETTING_EXAMPLE,
    resolve: (given = {}) => ({
      exclude: given.exclude ?? [],
      rules: rulesOf(given),
      settings: JSON.stringify(given),
    }),
  },
);
