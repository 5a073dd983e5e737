/** Every error code, with the exit status that the CLI gives it. Codes are stable; messages are not. */
export const EXIT_STATUS = {
  GATE_REFUSED: 1,
  DEPENDENCY_OPEN: 1,
  CONFLICT: 1,
  NOT_ALLOWED: 1,
  CLAIM_HELD: 1,
  LEASE_EXPIRED: 1,
  STEP_UNKNOWN: 1,
  RUN_DIVERGED: 1,
  TIMED_OUT: 1,
  SECRET_FOUND: 1,

  INVALID_INPUT: 2,
  INVALID_EVENT: 2,
  INVALID_PLAN: 2,
  INVALID_CONFIG: 2,
  INVALID_DEFINITION: 2,
  INVALID_TRANSITION: 2,
  TOO_LARGE: 2,
  KEY_REUSED: 2,
  NOT_FOUND: 2,
  NO_WORKFLOW: 2,
  AMBIGUOUS_WORKFLOW: 2,
  WORKFLOW_OPEN: 2,
  PROJECTION_FAILED: 2,
  TREE_UNREADABLE: 2,
  LEDGER_CLOSED: 2,
  PROVIDER_FAILED: 2,

  NO_LEDGER: 3,
  LEDGER_DAMAGED: 3,
  LEDGER_READ_ONLY: 3,
  LEDGER_UNREACHABLE: 3,
  REMOTE_UNREACHABLE: 3,
  LEDGER_BUSY: 3,
  DISK_FULL: 3,
  OUTCOME_UNKNOWN: 3,
  UNSUPPORTED_FORMAT: 3,
  EVENT_UNREADABLE: 3,
  INTERNAL: 3,
} as const;

export type ErrorCode = keyof typeof EXIT_STATUS;

/** The one error that Cairn raises. `message` gives the cause and the place, `hint` the next step. */
export class CairnError extends Error {
  override readonly name = "CairnError";
  /** Lets Effect users write `Effect.catchTag("CairnError", …)`. */
  readonly _tag = "CairnError";
  readonly code: ErrorCode;
  readonly hint: string;

  constructor(code: ErrorCode, message: string, hint: string, cause?: unknown) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    this.hint = hint;
  }
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

export function toCairnError(thrown: unknown): CairnError {
  if (thrown instanceof CairnError) return thrown;
  return new CairnError("INTERNAL", messageOf(thrown), "This is a fault in Cairn. Please report it.", thrown);
}

/** For a failure after a write may have succeeded. It removes "Nothing was recorded" from the message. */
export function uncertainOutcome(message: string, hint: string, cause: unknown): CairnError {
  return new CairnError("OUTCOME_UNKNOWN", message.replace(" Nothing was recorded.", ""), hint, cause);
}
