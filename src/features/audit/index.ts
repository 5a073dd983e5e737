import { checkpoint, key } from "./checkpoint.js";
import { diff } from "./diff.js";
import { erase } from "./erase.js";
import { exportBundle } from "./export.js";
import { gate } from "./gate.js";
import { prove } from "./prove.js";
import { repair } from "./repair.js";
import { verify } from "./verify.js";

export const operations = {
  verify,
  erase,
  audit: { checkpoint, key, prove, export: exportBundle, diff, repair, gate },
};
