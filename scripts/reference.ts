// Holds the manual's generated pages against the declarations. With `--update`, rewrites them.
import { holdFile } from "./generated.js";
import { chart } from "./reference/chart.js";
import { commandsPage } from "./reference/commands.js";
import { eventsPage } from "./reference/events.js";

const NOTICE = "<!-- Generated from the declarations by `npm run docs -- --update`. -->";

for (const [path, blocks] of Object.entries({
  "docs/commands.md": commandsPage(),
  "docs/events.md": eventsPage(),
}))
  holdFile(path, `${[NOTICE, ...blocks].join("\n\n")}\n`, "docs");
holdFile("docs/performance.svg", chart(), "docs");
