import { approve, record, reject, supersede } from "./decisions.js";
import { guard } from "./guard.js";
import { list, show } from "./list.js";
import { ask, resolve, wait, withdraw } from "./questions.js";

export const operations = {
  decision: { record, supersede, approve, reject, ask, resolve, withdraw, wait, list, show },
  guard,
};
