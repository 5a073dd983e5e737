// Everything that the page can ask for, by name. The page takes its types from here.

import { basename, resolve } from "node:path";
import * as Effect from "effect/Effect";
import { CorrectedStore } from "../engine/replay/corrected.js";
import { Journal } from "../engine/replay/journal.js";
import { FEATURES } from "../features.js";
import { CurrentCall, CurrentLedger, type LedgerContext } from "../operation/context.js";
import type { Lazy, Merged, Panel, PanelQuery } from "../operation/feature.js";
import { facets, history, moment, sources } from "./history.js";
import { now, workflow } from "./panels.js";
import { search } from "./search.js";
import { runs, sessions, story } from "./stories.js";
import { Timeline } from "./timeline.js";

export interface LedgerFacts {
  /** What to call it, so that two pages can be told apart. */
  readonly title: string;
  readonly location: string;
  /** The `--dir` that a command needs to reach it. */
  readonly dir: string | null;
  /** No command can change a bundle. */
  readonly isBundle: boolean;
}

const OWN_PANELS = { now: async () => now, workflow: async () => workflow };
type Panels = typeof OWN_PANELS & Merged<NonNullable<(typeof FEATURES)[number]["panels"]>>;
const OF_THE_TIMELINE = { moment, history, facets, sources, search, sessions, story, runs };

export type Answers = {
  readonly [Name in keyof Panels]: (
    query: PanelQuery,
  ) => Promise<Effect.Success<ReturnType<Awaited<ReturnType<Panels[Name]>>>>>;
} & {
  readonly [Name in keyof typeof OF_THE_TIMELINE]: (
    query: PanelQuery,
  ) => ReturnType<(typeof OF_THE_TIMELINE)[Name]>;
} & { readonly ledger: () => Promise<LedgerFacts> };

/** `dir` is the folder or the bundle that was asked for, if one was. */
export function answersFor(live: LedgerContext, dir: string | undefined): Answers {
  const { store, author, closing: signal } = live.journal;
  // A journal runs one read at a time. The past gets its own, so that a long replay blocks no live panel.
  const past = { ...live, journal: new Journal(store, author, { revisitsPast: true }) };
  const contextFor = ({ at }: PanelQuery): LedgerContext => (at === undefined ? live : past);
  const timeline = new Timeline(new CorrectedStore(store), signal);
  const panels = [OWN_PANELS, ...FEATURES.map((feature) => feature.panels ?? {})]
    .flatMap(Object.entries<Lazy<Panel>>)
    .map(([name, load]) => [
      name,
      async (query: PanelQuery) =>
        Effect.runPromise(
          (await load())(query).pipe(
            Effect.provideService(CurrentLedger, contextFor(query)),
            Effect.provideService(CurrentCall, { signal }),
          ),
          { signal },
        ),
    ]);
  const lists = Object.entries(OF_THE_TIMELINE).map(([name, ask]) => [
    name,
    (query: PanelQuery) => timeline.read<unknown>(() => ask(timeline, query, contextFor(query).journal)),
  ]);
  const answers: Answers = Object.fromEntries([...panels, ...lists]);
  return {
    ...answers,
    ledger: async () => factsOf(live, dir),
    integrity: async (query) => {
      const report = await answers.integrity(query);
      if (report.isDamaged) timeline.forget();
      return report;
    },
  };
}

function factsOf(
  { journal: { store }, cwd, workspace }: LedgerContext,
  dir: string | undefined,
): LedgerFacts {
  const isBundle = store.exported !== undefined;
  return {
    title: isBundle ? basename(store.location) : workspace().folder,
    location: store.hasLocalChains
      ? `PostgreSQL, with this machine's part in ${store.location}`
      : store.location,
    dir: dir === undefined ? null : resolve(cwd, dir),
    isBundle,
  };
}
