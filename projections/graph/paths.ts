// Classifies files by path, relative to the top of the tree and with forward slashes.

export const SCRIPT = /\.[cm]?[jt]sx?$/;
const TEST_FOLDER =
  /(?:^|\/)(?:[\w.-]+-tests|tests?|test-(?:utils|helpers)|__tests__|__mocks__|e2e|specs?|cypress|(?:__)?fixtures(?:__)?|testdata)\//;
const TEST_NAME = /[.-](?:test|spec|cy)\.[cm]?[jt]sx?$|_test\.(?:go|py|ts)$|(?:^|\/)test_[^/]*\.py$/;
const RUNNER_CONFIG = /(?:^|\/)(?:vitest|jest|playwright|cypress|karma|wdio)[.-][^/]*$/;
/** A route may be called "test". */
const ROUTED_FOLDER = /(?:^|\/)(?:app|pages\/api|routes)\/(?!.*__)/;

/** Whether a file holds tests that a runner can be pointed at. */
export function isTestFile(path: string): boolean {
  return TEST_NAME.test(path) || /(?:^|\/)__tests__\/[^/]+$/.test(path);
}

/** Whether a file is a test, or only serves tests. */
export function isTestCode(path: string): boolean {
  const folder = TEST_FOLDER.exec(path);
  const isInTestFolder =
    folder !== null && !ROUTED_FOLDER.test(path.slice(0, folder.index + folder[0].length));
  return isInTestFolder || TEST_NAME.test(path) || RUNNER_CONFIG.test(path);
}
