import type { VNode } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { counted, printable } from "../../../../projections/kernel/text.js";
import type { IntegrityReport, JudgedChain } from "../../../features/audit/panel.js";
import type { PointInTime } from "../../history.js";
import { Badge, Card, Detail, plural, second } from "../parts.js";
import { Link } from "./address.js";
import { AnswerBox } from "./answer-box.js";
import { useRequest } from "./api.js";
import { refresh } from "./changes.js";
import { Command, Ledger } from "./commands.js";

/** Verifying reads every byte, so it runs on request and not at each change. */
export function IntegrityPanel({ past }: { readonly past: PointInTime | null }): VNode {
  const [runs, setRuns] = useState(0);
  const asked = useRequest("integrity", {}, runs);
  const isBundle = useContext(Ledger)?.isBundle;
  // Damage, and a file's return from a backup, change no chain's size.
  useEffect(() => void (asked.answer && refresh()), [asked.answer]);
  return (
    <AnswerBox asked={asked} waiting="Verifying every seal…">
      {(integrity) => {
        const { ok, erased, chains, problems, warnings, repairs, checkedAt } = integrity;
        const [tone, verdict] = verdictOf(integrity);
        return (
          <>
            <section class={`banner ${tone}`} aria-label="Verdict">
              <div class="line">
                <strong>{verdict}</strong>
                <button type="button" aria-disabled={asked.isBusy} onClick={() => setRuns(runs + 1)}>
                  Verify again
                </button>
              </div>
              {problems.map((problem) => (
                <p key={problem}>{printable(problem)}</p>
              ))}
              {[...warnings, ...repairs.map((repair) => `Repaired: ${repair}`)].map((text) => (
                <Detail key={text} text={text} isWarning />
              ))}
              <Detail
                text={[
                  `As it was at ${second(checkedAt)}`,
                  erased > 0 && `The words of ${counted(erased, "event")} are erased, on the record`,
                ]}
              />
              <Whereabouts isDamaged={integrity.isDamaged} />
            </section>
            <Card title="Chains" count={chains.length}>
              <ul>
                {chains.map((chain) => (
                  <Chain key={chain.chain} summary={chain} past={past} />
                ))}
              </ul>
              {ok && !isBundle && (
                <div class="item">
                  <Detail text="Seals show an edit, but not a rewrite of a whole chain. For that, keep a signed checkpoint elsewhere." />
                  <Command text="cairn audit checkpoint" isOfPresent />
                </div>
              )}
            </Card>
          </>
        );
      }}
    </AnswerBox>
  );
}

function verdictOf({ ok, events, chains, repairs, warnings }: IntegrityReport): [tone: string, text: string] {
  if (chains.length === 0) return ["next", "There is nothing to verify yet"];
  if (!ok || chains.some(({ state }) => state === "damaged")) return ["bad", "The ledger does not verify"];
  const extent = `${plural(events, "event")} in ${counted(chains.length, "chain")}`;
  return repairs.length > 0
    ? ["warn", `Repaired, and so incomplete. The seals of ${extent} hold`]
    : [warnings.length > 0 ? "warn" : "good", `Every seal holds: ${extent}`];
}

/** Shown in place of every other panel. */
export function Damage({ problem }: { readonly problem: string }): VNode {
  return (
    <section class="banner bad" role="alert">
      <strong>{printable(problem)}</strong>
      <p>
        Nothing is shown from a damaged ledger. <Link to={{ tab: "integrity" }}>Integrity</Link> lists every
        place.
      </p>
      <Whereabouts isDamaged />
    </section>
  );
}

function Whereabouts({ isDamaged }: { readonly isDamaged: boolean }): VNode {
  const ledger = useContext(Ledger);
  const remedy = ledger?.isBundle
    ? "Ask its sender for another copy."
    : "Restore it from a backup. Or give up the damaged commits, and put that on record:";
  return (
    <>
      <Detail label="The ledger is in" text={ledger?.location} />
      {isDamaged && <p>{remedy}</p>}
      {isDamaged && <Command text="cairn audit repair" isOfPresent />}
    </>
  );
}

function Chain({
  summary,
  past,
}: {
  readonly summary: JudgedChain;
  readonly past: PointInTime | null;
}): VNode {
  const { chain, events, commits, head, voidBytes, state, isTrusted, signature } = summary;
  const facts = [
    past && `${plural(new Map(past.chains).get(chain) ?? 0, "event")} at that point`,
    `${plural(events, "event")} in ${plural(commits, "commit")}`,
    `head ${head.slice(0, 16)}…`,
    voidBytes > 0 && counted(voidBytes, "void byte"),
  ];
  return (
    <li class="item">
      <div class="line">
        <code>{chain}</code>
        <span class="badges">
          <Badge of={state} />{" "}
          <Badge of={isTrusted ? "trusted" : "unsigned"}>
            {isTrusted ? "trusted" : "no trusted"} signature
          </Badge>
        </span>
      </div>
      <Detail text={facts} />
      <Detail text={signature} />
    </li>
  );
}
