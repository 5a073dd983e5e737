import { defineConfig } from "vitest/config";

/** These install the package, start servers and browsers, or run thousands of schedules. `.ci/run` runs them too. */
const LONG = [
  "test/package/installed.test.ts",
  "test/evidence/runners.test.ts",
  "test/stores/storm.test.ts",
  "test/sync/postgres.test.ts",
  "test/viewer/{browser,exceptions}.test.ts",
  "test/runtime/{examples,postgres}.test.ts",
  "property-tests/{clones,fuzz,simulator,sync}.test.ts",
];

export default defineConfig({
  test: {
    projects: [
      {
        extends: true,
        test: { name: "quick", include: ["test/**/*.test.ts", "property-tests/**/*.test.ts"], exclude: LONG },
      },
      { extends: true, test: { name: "long", include: LONG } },
    ],
    setupFiles: ["test/support/setup.ts"],
    // The default leaves one core idle, and most tests only wait for a process.
    maxWorkers: "100%",
    testTimeout: 60_000,
    expect: { poll: { timeout: 20_000 } },
    hookTimeout: 240_000,
  },
});
