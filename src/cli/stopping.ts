/** Aborts, with the signal's name as its reason, when the process is asked to stop. That then no longer ends it. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => stop.abort(name));
  return stop.signal;
}
