import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Answers } from "../../answers.js";
import { useView } from "./address.js";
import { useChanges } from "./changes.js";
import { type PageQuery, requestFor } from "./request.js";

export interface PageFailure {
  readonly code?: string;
  readonly message: string;
  readonly hint: string;
}

export interface Loaded<Answer> {
  /** The last good answer, so that the panel is not blank while the next one loads. */
  readonly answer: Answer | null;
  readonly failure: PageFailure | null;
  readonly isBusy: boolean;
}

type AnswerTo<Name extends keyof Answers> = Loaded<Awaited<ReturnType<Answers[Name]>>>;

export const UNREACHABLE: PageFailure = {
  message: "The viewer has stopped.",
  hint: "Run cairn view, and open the address that it prints.",
};
const POLL_MS = 3000;

async function ask(url: string): Promise<Partial<Loaded<never>>> {
  try {
    const response = await fetch(url);
    const body = await response.json();
    return response.ok ? { answer: body as never, failure: null } : { failure: body.error };
  } catch {
    return { failure: UNREACHABLE };
  }
}

/**
 * Asks again when `round` changes. Only the latest waiting request is kept, so dragging the slider builds no queue.
 */
export function useRequest<Name extends keyof Answers>(
  name: Name,
  query: PageQuery,
  round: number,
): AnswerTo<Name> {
  const wanted = `${requestFor(name, query)}#${round}`;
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

/** Asks again whenever the logs change. */
export function useAnswer<Name extends keyof Answers>(name: Name, query: PageQuery): AnswerTo<Name> {
  return useRequest(name, query, useChanges().revision);
}

/** For an answer that, while it `mayChange`, depends on the clock or the working tree, whose changes are no events. */
export function usePolledAnswer<Name extends keyof Answers>(
  name: Name,
  query: PageQuery,
  mayChange: (answer: AnswerTo<Name>["answer"]) => boolean = () => true,
): AnswerTo<Name> {
  const { at } = useView();
  const [polls, setPolls] = useState(0);
  const asked = useRequest(name, query, useChanges().revision + polls);
  useEffect(() => {
    if (at !== undefined || asked.isBusy || !mayChange(asked.answer)) return;
    const timer = setInterval(() => document.hidden || setPolls((before) => before + 1), POLL_MS);
    return () => clearInterval(timer);
  }, [at, asked.isBusy]);
  return asked;
}
