import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { counted, printable } from "../../../../projections/kernel/text.js";
import type { ChainSummary } from "../../../engine/log/verify.js";
import type { IntegrityReport } from "../../../features/audit/panel.js";
import type { PointInTime } from "../../history.js";
import { Badge, Card, Detail, Empty, plural, second, thousands } from "../parts.js";
import { AnswerBox } from "./answer-box.js";
import { useAnswer } from "./api.js";

/** Verifying reads every byte, so it runs on request and not at each change. */
export function IntegrityPanel({ past }: { readonly past: PointInTime | null }): VNode {
  const [runs, setRuns] = useState(0);
  const asked = useAnswer("integrity", {}, runs);
  return (
    <AnswerBox asked={asked} waiting="Verifying every seal…">
      {(integrity) => {
        const { ok, events, erased, chains, problems, warnings, repairs, checkedAt } = integrity;
        const isAbsent = chains.length === 0;
        const verdict = ok
          ? `Every seal holds: ${plural(events, "event")} in ${counted(chains.length, "chain")}`
          : "The ledger does not verify";
        return (
          <>
            <section class={`banner ${ok ? "good" : isAbsent ? "next" : "bad"}`} aria-label="Verdict">
              <div class="line">
                <strong>{isAbsent ? "There is nothing to verify yet" : verdict}</strong>
                <button type="button" disabled={asked.isBusy} onClick={() => setRuns(runs + 1)}>
                  Verify again
                </button>
              </div>
              {problems.map((problem) => (
                <p key={problem}>{printable(problem)}</p>
              ))}
              <Detail
                text={`The ledger as it was at ${second(checkedAt)}.${erased ? ` The words of ${counted(erased, "event")} are erased, on the record.` : ""}`}
              />
              {[...warnings, ...repairs.map((repair) => `Repaired: ${repair}`)].map((text) => (
                <Detail key={text} text={text} isWarning />
              ))}
            </section>
            <Card title="Chains" count={chains.length}>
              <ul>
                {chains.map((chain) => (
                  <Chain key={chain.chain} summary={chain} integrity={integrity} past={past} />
                ))}
              </ul>
              <Empty command="cairn audit checkpoint">
                Seals show an edit, but not a rewrite of a whole chain. For that, keep a signed checkpoint
                elsewhere:
              </Empty>
            </Card>
          </>
        );
      }}
    </AnswerBox>
  );
}

function Chain({
  summary,
  integrity,
  past,
}: {
  readonly summary: ChainSummary;
  readonly integrity: IntegrityReport;
  readonly past: PointInTime | null;
}): VNode {
  const { chain, events, commits, head, voidBytes } = summary;
  const signature = integrity.signatures.find((signed) => signed.chain === chain);
  const isDamaged = integrity.damaged.includes(chain) || signature?.holds === false;
  const signer = integrity.signer ?? signature?.signer;
  const facts = [
    past === null ? [] : `${plural(new Map(past.chains).get(chain) ?? 0, "event")} at that point`,
    `${plural(events, "event")} in ${plural(commits, "commit")}`,
    `head ${head.slice(0, 16)}`,
    voidBytes === 0 ? [] : counted(voidBytes, "void byte"),
  ];
  return (
    <li class="item">
      <div class="line">
        <code>{chain}</code>
        <span class="badges">
          <Badge of={isDamaged ? "damaged" : "intact"} />{" "}
          {signer === undefined ? (
            <Badge of="unsigned">no trusted signature</Badge>
          ) : (
            <Badge of={integrity.signer || signature?.isTrusted ? "trusted" : "untrusted"} />
          )}
        </span>
      </div>
      <Detail text={facts.flat().join(" · ")} />
      <Detail
        text={
          signer && `Signed${signature ? ` up to commit ${thousands(signature.commit)}` : ""} by ${signer}`
        }
      />
      <Detail
        text={signature?.holds === false && "The chain no longer has the seal that was signed."}
        isWarning
      />
    </li>
  );
}
