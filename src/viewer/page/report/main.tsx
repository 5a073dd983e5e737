import { render, type VNode } from "preact";
import { messageOf } from "../../../../projections/kernel/errors.js";
import type { RecordedEvent } from "../../../../projections/kernel/event.js";
import { clip, counted, printable } from "../../../../projections/kernel/text.js";
import { auditViewOf } from "../../../../projections/report/audit-view.js";
import { decoded } from "../../../../projections/report/rows.js";
import type { Embedded } from "../../../features/report/html.js";
import { Detail, Logo, plural } from "../parts.js";
import { followSystemTheme } from "../theme.js";
import { commitsOf, erasuresIn, inOrder, type PageCommit, PageDamage } from "./chains.js";
import { requireSigned } from "./checkpoint.js";
import { Contents } from "./contents.js";

const MAX_LINES_SHOWN = 20;

async function verified({ chains, signature }: Embedded): Promise<RecordedEvent[]> {
  if (chains.length === 0) throw new PageDamage("Its chains were taken out.");
  const read: PageCommit[][] = [];
  for (const embedded of chains)
    read.push(
      await commitsOf(embedded, erasuresIn(chains, embedded.chain.startsWith("work/") ? "work" : "activity")),
    );
  if (signature !== null) await requireSigned(read, signature);
  const events: RecordedEvent[] = [];
  for (const stored of inOrder(read.flatMap((commits) => commits.slice(1))))
    events.push(await decoded(stored));
  return events;
}

function Passed({
  embedded: { chains, signature },
  events,
}: {
  readonly embedded: Embedded;
  readonly events: readonly RecordedEvent[];
}): VNode {
  const erased = events.filter((event) => event.erased).length;
  return (
    <section class={`banner ${signature === null ? "warn" : "good"}`} aria-label="Verdict">
      <strong>
        Verified in this browser: {plural(events.length, "event")} in {counted(chains.length, "chain")}
        {signature === null && ", but not signed"}
      </strong>
      {signature === null ? (
        <p>
          Every seal holds. With no signature, whoever had this file could have rewritten it and sealed it
          anew.
        </p>
      ) : (
        <p>
          Signed by <code>{signature.key}</code>. Compare that with the key that its owner gave you.
        </p>
      )}
      <Detail
        text={`All that follows is derived here from those events.${erased ? ` The words of ${counted(erased, "event")} were erased, on the record.` : ""}`}
      />
    </section>
  );
}

function Failed({ error }: { readonly error: unknown }): VNode {
  const message =
    error instanceof PageDamage ? error.message : `Its events cannot be read or checked: ${messageOf(error)}`;
  const lines = error instanceof PageDamage ? error.lines.slice(0, MAX_LINES_SHOWN) : [];
  return (
    <section class="banner bad" role="alert" aria-label="Verdict">
      <strong>Verification failed. Do not rely on this file.</strong>
      <p>{printable(message)}</p>
      {lines.length > 0 && <pre>{printable(lines.map((line) => clip(line, 2000)).join("\n"))}</pre>}
    </section>
  );
}

function show(body: VNode): void {
  const page = (
    <main class="document">
      <h1>
        <Logo /> Cairn report
      </h1>
      {body}
    </main>
  );
  render(page, document.getElementById("page") as HTMLElement);
}

followSystemTheme();
show(<p class="empty">Checking every seal…</p>);
try {
  const embedded: Embedded = JSON.parse(document.getElementById("ledger")?.textContent ?? "");
  const events = await verified(embedded);
  show(
    <>
      <Passed embedded={embedded} events={events} />
      <Contents events={events} auditView={auditViewOf(events)} />
    </>,
  );
} catch (error) {
  show(<Failed error={error} />);
}
