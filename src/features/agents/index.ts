import { doctor } from "../doctor/doctor.js";
import { peerImports } from "../peers/import.js";
import { importFrom } from "./import.js";
import { install } from "./install/operation.js";

export const operations = {
  install,
  doctor,
  import: {
    claude: importFrom("claude", "Claude Code"),
    codex: importFrom("codex", "Codex"),
    ...peerImports,
  },
};
