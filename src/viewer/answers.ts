// Everything that the page can ask for, by name. The page takes its types from here.

import * as Effect from "effect/Effect";
import { CorrectedStore } from "../engine/replay/corrected.js";
import { Journal } from "../engine/replay/journal.js";
import { FEATURES } from "../features.js";
import { CurrentCall, CurrentLedger, type LedgerContext } from "../operation/context.js";
import type { Lazy, Merged, Panel, PanelQuery } from "../operation/feature.js";
import { facets, history, moment, sources } from "./history.js";
import { now, title } from "./panels.js";
import { Timeline } from "./timeline.js";

const OWN_PANELS = { title: async () => title, now: async () => now };
type Panels = typeof OWN_PANELS & Merged<NonNullable<(typeof FEATURES)[number]["panels"]>>;
const OF_THE_TIMELINE = { moment, history, facets, sources };

export type Answers = {
  readonly [Name in keyof Panels]: (
    query: PanelQuery,
  ) => Promise<Effect.Success<ReturnType<Awaited<ReturnType<Panels[Name]>>>>>;
} & {
  readonly [Name in keyof typeof OF_THE_TIMELINE]: (
    query: PanelQuery,
  ) => ReturnType<(typeof OF_THE_TIMELINE)[Name]>;
};

export function answersFor(live: LedgerContext, signal: AbortSignal): Answers {
  const { store, author } = live.journal;
  // A journal runs one read at a time. The past gets its own, so that a long replay blocks no live panel.
  const past = { ...live, journal: new Journal(store, author, { revisitsPast: true }) };
  const timeline = new Timeline(new CorrectedStore(store), signal);
  const panels = [OWN_PANELS, ...FEATURES.map((feature) => feature.panels ?? {})]
    .flatMap(Object.entries<Lazy<Panel>>)
    .map(([name, load]) => [
      name,
      async (query: PanelQuery) =>
        Effect.runPromise(
          (await load())(query).pipe(
            Effect.provideService(CurrentLedger, query.at === undefined ? live : past),
            Effect.provideService(CurrentCall, { signal }),
          ),
          { signal },
        ),
    ]);
  const lists = Object.entries(OF_THE_TIMELINE).map(([name, ask]) => [
    name,
    (query: PanelQuery) => timeline.read<unknown>(() => ask(timeline, query)),
  ]);
  return Object.fromEntries([...panels, ...lists]);
}
