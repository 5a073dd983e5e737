// Why a check failed: its failing tests, and the end of its output.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Receipt } from "../../../../projections/evidence/state.js";
import { printable } from "../../../../projections/kernel/text.js";
import type { ReceiptInFull } from "../../../features/check/panel.js";
import { RunFacts } from "../items.js";
import { Detail, type Parent, plural } from "../parts.js";
import { AnswerBox } from "./answer-box.js";
import { useAnswer } from "./api.js";

const LAST_LINES = 20;

export function Run({ receipt }: { readonly receipt: Receipt }): VNode {
  return (
    <>
      <RunFacts receipt={receipt} />
      <Folded label="Output" isOpen={false}>
        <Loaded id={receipt.id} />
      </Folded>
    </>
  );
}

/** For a receipt of which only the id is at hand. */
export function RunInFull({ id, isOpen }: { readonly id: string; readonly isOpen: boolean }): VNode {
  return (
    <Folded label="Tests and output" isOpen={isOpen}>
      <Loaded id={id} hasFacts />
    </Folded>
  );
}

/** Its content is not asked for until it is opened. */
export function Folded({
  label,
  isOpen,
  children,
}: Parent & { readonly label: string; readonly isOpen: boolean }): VNode {
  const [isShown, setShown] = useState(isOpen);
  return (
    <details open={isShown} onToggle={({ currentTarget }) => setShown(currentTarget.open)}>
      <summary>{label}</summary>
      {isShown && children}
    </details>
  );
}

function Loaded({ id, hasFacts }: { readonly id: string; readonly hasFacts?: boolean }): VNode {
  return (
    <AnswerBox asked={useAnswer("receipt", { id })}>
      {(found) => (
        <>
          {hasFacts && <RunFacts receipt={found.receipt} />}
          <Output {...found} />
        </>
      )}
    </AnswerBox>
  );
}

function Output({ receipt, lines }: ReceiptInFull): VNode {
  const [isWhole, setWhole] = useState(false);
  if (lines === null)
    return <Detail text={`The output ${receipt.erased ? "was erased" : "is not on this machine"}.`} />;
  if (lines.length === 0) return <Detail text="It printed nothing." />;
  const hidden = isWhole ? 0 : Math.max(lines.length - LAST_LINES, 0);
  return (
    <>
      {hidden > 0 && (
        <button type="button" class="more" onClick={() => setWhole(true)}>
          Show {plural(hidden, "earlier line")}
        </button>
      )}
      <pre>{printable(lines.slice(hidden).join("\n"))}</pre>
      <Detail text={receipt.output.isCut && "The output was too long to keep whole."} />
    </>
  );
}
