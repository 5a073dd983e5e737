import type { ComponentChildren, VNode } from "preact";
import { printable } from "../../../../projections/kernel/text.js";
import { type Loaded, UNREACHABLE } from "./api.js";
import { useChanges } from "./changes.js";

/** A panel's last answer, with a notice of a failure or a wait. */
export function AnswerBox<Answer>({
  asked: { answer, failure, isBusy },
  waiting = "Reading the log…",
  children,
}: {
  readonly asked: Loaded<Answer>;
  readonly waiting?: string;
  children(answer: Answer): ComponentChildren;
}): VNode {
  // The page has one notice for a lost connection.
  const isSaid = !useChanges().isConnected && failure === UNREACHABLE;
  return (
    <div class="frame" aria-busy={isBusy}>
      {isBusy && answer !== null && <p class="wait">Waiting for the ledger…</p>}
      {failure && !isSaid && (
        <div class="banner bad" role="alert">
          <strong>{printable(failure.message)}</strong>
          <p>{printable(failure.hint)}</p>
          {answer !== null && <p>What follows is the last answer, and may be out of date.</p>}
        </div>
      )}
      {answer === null ? !failure && <p class="empty">{waiting}</p> : children(answer)}
    </div>
  );
}
