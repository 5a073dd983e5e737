import { render, type VNode } from "preact";
import { messageOf } from "../../../../projections/kernel/errors.js";
import type { RecordedEvent } from "../../../../projections/kernel/event.js";
import { clip, counted, printable } from "../../../../projections/kernel/text.js";
import { auditViewOf } from "../../../../projections/report/audit-view.js";
import { type AuditException, countExceptions } from "../../../../projections/report/exceptions.js";
import { decoded } from "../../../../projections/report/rows.js";
import type { Embedded } from "../../../features/report/html.js";
import { Detail, Logo, plural, second } from "../parts.js";
import { setTheme } from "../theme.js";
import { commitsOf, erasuresIn, inOrder, type PageCommit, PageDamage } from "./chains.js";
import { requireSigned } from "./checkpoint.js";
import { Contents } from "./contents.js";

const MAX_LINES_SHOWN = 20;

function embeddedLedger(): Embedded {
  try {
    return JSON.parse(document.getElementById("ledger")?.textContent ?? "");
  } catch {
    throw new PageDamage("Its events cannot be read. The file was cut short, or edited.");
  }
}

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
  embedded: { label, chains, signature },
  events,
  exceptions,
}: {
  readonly embedded: Embedded;
  readonly events: readonly RecordedEvent[];
  readonly exceptions: readonly AuditException[];
}): VNode {
  const isRepaired = exceptions.some(({ kind }) => kind === "repair");
  const isClean = exceptions.length === 0;
  const extent = `${plural(events.length, "event")} in ${counted(chains.length, "chain")}`;
  const [first, last] = [events[0], events.at(-1)];
  const span = first && last ? `, which run from ${second(first.at)} to ${second(last.at)}` : "";
  return (
    <section class={`banner ${isClean && signature !== null ? "good" : "warn"}`} aria-label="Verdict">
      <strong>
        {isClean
          ? `Verified in this browser: ${extent}`
          : `Exceptions on record: ${countExceptions(exceptions)}`}
        {signature === null && ", but not signed"}
      </strong>
      {isRepaired && (
        <p>This record is incomplete. It was damaged, and a repair left out the damaged events.</p>
      )}
      {!isClean && <p>This browser checked the seals of {extent}.</p>}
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
        label="Project and time of writing, which no seal covers"
        text={[label.project, second(label.writtenAt)]}
      />
      <Detail text={`All that follows is derived here from those events${span}.`} />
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

setTheme(undefined);
document.getElementById("notice")?.remove();
show(<p class="empty">Checking every seal…</p>);
try {
  const embedded: Embedded = embeddedLedger();
  const events = await verified(embedded);
  const auditView = auditViewOf(events);
  show(
    <>
      <Passed embedded={embedded} events={events} exceptions={auditView.exceptions} />
      <Contents events={events} auditView={auditView} />
    </>,
  );
} catch (error) {
  show(<Failed error={error} />);
}
