import { exportCase } from "../peers/export.js";
import { apply, plan } from "./changes.js";
import { leak, readiness, record } from "./evidence.js";
import { check } from "./reality.js";
import { references } from "./references.js";
import { resolve } from "./resolve.js";
import { feature } from "./scaffold.js";
import { drift, snapshot, validate } from "./sources.js";

export const operations = {
  context: {
    validate,
    resolve,
    snapshot,
    drift,
    references,
    plan,
    apply,
    record,
    leak,
    readiness,
    check,
    feature,
    export: exportCase,
  },
};
