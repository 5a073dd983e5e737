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
  area("status resume log", () => import("./overview/index.js")),
  area("verify", () => import("./audit/index.js")),
] as const;
