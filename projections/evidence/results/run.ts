// What a test runner reported.

export interface TestResult {
  /** With the names of the groups around it, joined by " > ". */
  readonly name: string;
  /** As the runner printed it, if it did. */
  readonly file: string | null;
  readonly status: "passed" | "failed" | "skipped";
  /** Why it failed: the assertion and its values, without the stack. */
  readonly message: string | null;
}

export interface TestRun {
  /** Such as "vitest" or "tap". */
  readonly runner: string;
  readonly passed: number;
  readonly failed: number;
  readonly skipped: number;
  /** Those that the output names, the failed ones first. Many runners name only those. */
  readonly tests: readonly TestResult[];
  /** Whether `tests` has every test. */
  readonly isComplete: boolean;
}
