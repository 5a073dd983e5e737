// Tells the system's errors apart. Each action here may return a promise.

/** How file systems say that they lack an operation. Windows' own code for it arrives as EISDIR. */
export const UNSUPPORTED: readonly string[] = ["EINVAL", "ENOTSUP", "ENOSYS", "EPERM", "EISDIR"];

export function errnoOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function catching<Result>(action: () => Result, handle: (error: unknown) => Awaited<Result>): Result {
  try {
    const result = action();
    return result instanceof Promise ? (result.catch(handle) as Result) : result;
  } catch (error) {
    return handle(error);
  }
}

/** Runs `action`, and gives `fallback` if it fails with this error, or one of these. */
export function unless<Result>(
  errno: string | readonly string[],
  fallback: Awaited<Result>,
  action: () => Result,
): Result {
  return catching(action, (error) => {
    if ([errno].flat().includes(errnoOf(error) ?? "")) return fallback;
    throw error;
  });
}
