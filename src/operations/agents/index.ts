import { peerImports } from "../peers/import.js";
import { doctor } from "./doctor.js";
import { importFrom } from "./import.js";
import { install } from "./install.js";

export const operations = {
  install,
  doctor,
  import: {
    claude: importFrom("claude", "Claude Code"),
    codex: importFrom("codex", "Codex"),
    ...peerImports,
  },
};
