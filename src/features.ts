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
  area("start phase finish workflow", () => import("./features/lifecycle/index.js")),
  area("check output", () => import("./features/check/index.js")),
  area("note handoff", () => import("./features/handoff/index.js")),
  area("status resume", () => import("./features/overview/index.js")),
  area("log", () => import("./features/log/index.js")),
  area("verify erase audit", () => import("./features/audit/index.js")),
  area("sync move", () => import("./features/sync/index.js")),
  area("install doctor import", () => import("./features/agents/index.js")),
  area("decision guard", () => import("./features/decisions/index.js")),
  area("memory recall", () => import("./features/memory/index.js")),
  area("pack", () => import("./features/packs/index.js")),
  area("session turn goal queue step checkpoint", () => import("./features/runtime/index.js")),
  area("task message file changes sweep", () => import("./features/team/index.js")),
  area("graph", () => import("./features/graph/index.js")),
  area("context", () => import("./features/context/index.js")),
  area("delegate", () => import("./features/delegation/index.js")),
  area("report", () => import("./features/report/index.js")),
] as const;
