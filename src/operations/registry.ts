export interface Area<Operations> {
  /** The first words of its commands. */
  readonly commands: readonly string[];
  load(): Promise<Operations>;
}

function area<Operations>(
  commands: string,
  load: () => Promise<{ operations: Operations }>,
): Area<Operations> {
  return { commands: commands.split(" "), load: async () => (await load()).operations };
}

/** An area is loaded only when it is needed, so a command pays for its own alone. */
export const AREAS = [
  area("start phase finish workflow", () => import("./workflow/index.js")),
  area("check output", () => import("./evidence/index.js")),
  area("note handoff", () => import("./handoff/index.js")),
  area("status resume", () => import("./overview/index.js")),
  area("log", () => import("./log/index.js")),
  area("verify erase audit", () => import("./audit/index.js")),
  area("sync move", () => import("./sync/index.js")),
  area("install doctor import", () => import("./agents/index.js")),
  area("decision guard", () => import("./decisions/index.js")),
  area("memory recall", () => import("./memory/index.js")),
  area("pack", () => import("./packs/index.js")),
  area("session turn goal queue step checkpoint", () => import("./runtime/index.js")),
  area("task message file changes sweep", () => import("./team/index.js")),
  area("graph", () => import("./graph/index.js")),
  area("context", () => import("./context/index.js")),
  area("delegate", () => import("./delegation/index.js")),
  area("report", () => import("./report/index.js")),
] as const;
