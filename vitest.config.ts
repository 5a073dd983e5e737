import { defineConfig } from "vitest/config";

/** These install the package, start servers, browsers or hundreds of processes, or run thousands of schedules. `.ci/run` runs them too. */
const LONG = [
  "test/package/{installed,runtimes}.test.ts",
  "test/agents/install.test.ts",
  "test/audit/{gate,proofs,repair}.test.ts",
  "test/ci/{github,gitlab}.test.ts",
  "test/cli/{errors,help}.test.ts",
  "test/evidence/{gates,runners}.test.ts",
  "test/graph/cli.test.ts",
  "test/prune/*.test.ts",
  "test/platforms/{disks,shells}.test.ts",
  "test/stores/{postgres,storm}.test.ts",
  "test/sync/{faults,git,postgres}.test.ts",
  "test/team/irc.test.ts",
  "test/viewer/{auditor,browser,overseeing,stores}.test.ts",
  "test/runtime/{examples,postgres,replay}.test.ts",
  "property-tests/{atomicity,fuzz,simulator,sync}.test.ts",
];

/** These start real coding agents, which `npm ci --prefix test/real-agents` installs. */
const AGENTS = "test/real-agents/*.test.ts";

export default defineConfig({
  test: {
    projects: [
      {
        extends: true,
        test: {
          name: "quick",
          include: ["test/**/*.test.ts", "property-tests/**/*.test.ts"],
          exclude: [...LONG, AGENTS, "test/windows/**", "**/node_modules/**"],
        },
      },
      { extends: true, test: { name: "long", include: LONG } },
      { extends: true, test: { name: "agents", include: [AGENTS], testTimeout: 300_000 } },
      {
        extends: true,
        test: {
          name: "windows",
          include: ["test/windows/*.test.ts"],
          globalSetup: "test/windows/wine.ts",
          testTimeout: 240_000,
        },
      },
    ],
    setupFiles: ["test/support/setup.ts"],
    // The default leaves one core idle, and most tests only wait for a process.
    maxWorkers: "100%",
    testTimeout: 60_000,
    expect: { poll: { timeout: 20_000 } },
    hookTimeout: 240_000,
  },
});
