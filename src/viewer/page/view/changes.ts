// A browser opens only six connections to a server. So one tab holds the stream of changes, and tells the others.
import { requestFor, TOKEN } from "./request.js";
import { Store, useStore } from "./store.js";

interface Changes {
  /** Rises whenever the logs may have changed. */
  readonly revision: number;
  readonly isConnected: boolean;
}

const RETRY_MS = 500;
const SHARED_NAME = `changes ${TOKEN}`;

const changes = new Store<Changes>({ revision: 0, isConnected: true });
const otherTabs = new BroadcastChannel(SHARED_NAME);

function hear(isConnected: boolean): void {
  if (isConnected || changes.value.isConnected)
    changes.set({ revision: changes.value.revision + Number(isConnected), isConnected });
}

function tell(isConnected: boolean): void {
  hear(isConnected);
  otherTabs.postMessage(isConnected);
}

/** A new stream begins with a message, so the requests that failed meanwhile are repeated. */
function connect(): void {
  const source = new EventSource(requestFor("changes", {}));
  source.onmessage = () => tell(true);
  source.onerror = () => {
    source.close();
    tell(false);
    setTimeout(connect, RETRY_MS);
  };
}

export function followChanges(): void {
  otherTabs.onmessage = ({ data }) => hear(data === true);
  // The lock is held until this tab closes, and then passes to another.
  void navigator.locks.request(SHARED_NAME, () => new Promise(connect));
}

/** Makes every tab ask again, as a change does. */
export function refresh(): void {
  tell(true);
}

export function useChanges(): Changes {
  return useStore(changes);
}
