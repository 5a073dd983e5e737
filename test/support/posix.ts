import { test } from "vitest";

/** For a test that needs signals, permissions or a POSIX tool. It is skipped on Windows. */
export const posixTest = test.skipIf(process.platform === "win32");
