/** Every area, with the commands that it answers to. An area is loaded only when it is needed. */
export const AREAS = [
  { commands: ["start", "phase", "finish", "workflow"], load: () => import("./workflow/index.js") },
  { commands: ["check", "output"], load: () => import("./evidence/index.js") },
  { commands: ["note", "handoff"], load: () => import("./handoff/index.js") },
  { commands: ["status", "resume", "log"], load: () => import("./overview/index.js") },
  { commands: ["verify"], load: () => import("./audit/index.js") },
] as const;
