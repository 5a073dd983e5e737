/** Aborts when the process is asked to stop, with the signal's name as the reason. The process keeps running. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => stop.abort(name));
  return stop.signal;
}
