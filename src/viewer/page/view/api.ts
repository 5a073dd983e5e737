import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Answers } from "../../answers.js";

export type PageQuery = Readonly<Record<string, string | number | undefined>>;

interface PageFailure {
  readonly message: string;
  readonly hint: string;
}

export interface Loaded<Answer> {
  /** The last good answer, so that the panel is not blank while the next one loads. */
  readonly answer: Answer | null;
  readonly failure: PageFailure | null;
  readonly isBusy: boolean;
}

/** What a panel is told: the point to show, and a number that rises whenever the logs change. */
export interface Viewpoint {
  readonly at: string | undefined;
  readonly revision: number;
}

const TOKEN = new URLSearchParams(location.search).get("token") ?? "";
const UNREACHABLE = {
  message: "The viewer has stopped.",
  hint: "Run cairn view, and open the address that it prints.",
};

function address(name: string, query: PageQuery): string {
  const given = Object.entries(query).flatMap(([key, value]) =>
    value === undefined || value === "" ? [] : [[key, `${value}`]],
  );
  return `/api/${name}?${new URLSearchParams([...given, ["token", TOKEN]])}`;
}

async function ask(url: string): Promise<Partial<Loaded<never>>> {
  try {
    const response = await fetch(url);
    const body = await response.json();
    return response.ok ? { answer: body as never, failure: null } : { failure: body.error };
  } catch {
    return { failure: UNREACHABLE };
  }
}

/** One request at a time. Only the latest waiting request is kept, so dragging the slider builds no queue. */
export function useAnswer<Name extends keyof Answers>(
  name: Name,
  query: PageQuery,
  revision: number,
): Loaded<Awaited<ReturnType<Answers[Name]>>> {
  const wanted = `${address(name, query)}#${revision}`;
  type State = Omit<Loaded<never>, "isBusy"> & { answered: string };
  const [state, setState] = useState<State>({ answer: null, failure: null, answered: "" });
  const isAsking = useRef(false);
  useLayoutEffect(() => {
    if (isAsking.current || state.answered === wanted) return;
    isAsking.current = true;
    void ask(wanted).then((outcome) => {
      isAsking.current = false;
      setState((before) => ({ ...before, ...outcome, answered: wanted }));
    });
  }, [wanted, state]);
  return { ...state, isBusy: state.answered !== wanted };
}

/** The browser reconnects by itself, and tells the server what it last heard. */
export function useChanges(): { readonly revision: number; readonly isConnected: boolean } {
  const [revision, setRevision] = useState(0);
  const [isConnected, setConnected] = useState(true);
  useEffect(() => {
    const source = new EventSource(address("changes", {}));
    const changed = (): void => setRevision((before) => before + 1);
    source.onmessage = changed;
    source.onerror = () => {
      setConnected(false);
      // Requests failed while disconnected, so repeat them even if the logs have not changed.
      source.onopen = () => {
        setConnected(true);
        changed();
      };
    };
    return () => source.close();
  }, []);
  return { revision, isConnected };
}

const TREE_POLL_MS = 3000;

/** For a panel that depends on the working tree too, whose edits are no events. */
export function useTreeRevision({ at, revision }: Viewpoint): number {
  const [polls, setPolls] = useState(0);
  useEffect(() => {
    const poll = (): unknown => document.hidden || at !== undefined || setPolls((before) => before + 1);
    const timer = setInterval(poll, TREE_POLL_MS);
    return () => clearInterval(timer);
  }, [at]);
  return revision + polls;
}
