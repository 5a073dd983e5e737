import { guard } from "../guard/guard.js";
import { list, show } from "../recall/decisions.js";
import { approve, record, reject, supersede } from "./decisions.js";
import { ask, resolve, wait, withdraw } from "./questions.js";

export const operations = {
  decision: { record, supersede, approve, reject, ask, resolve, withdraw, wait, list, show },
  guard,
};
