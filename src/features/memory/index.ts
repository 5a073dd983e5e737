import { consolidate } from "../consolidation/consolidate.js";
import { maintain } from "../consolidation/maintain.js";
import { recall } from "../recall/recall.js";
import { exportViews } from "./export.js";
import { health, list, show } from "./list.js";
import { propose, retract } from "./propose.js";
import { approve, invalidate, reject, review, supersede } from "./review.js";

export const operations = {
  memory: {
    propose,
    review,
    approve,
    reject,
    supersede,
    invalidate,
    retract,
    list,
    show,
    health,
    consolidate,
    maintain,
    export: exportViews,
  },
  recall,
};
