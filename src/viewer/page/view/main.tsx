import { render, type VNode } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { printable } from "../../../../projections/kernel/text.js";
import { type EventOrigin, Logo, ShowOrigin } from "../parts.js";
import { otherTheme, setTheme } from "../theme.js";
import { adjust, go, useView } from "./address.js";
import { UNREACHABLE, useRequest } from "./api.js";
import { followChanges, useChanges } from "./changes.js";
import { Ledger } from "./commands.js";
import { GraphPanel } from "./graph.js";
import { HistoryPanel } from "./history.js";
import { Damage, IntegrityPanel } from "./integrity.js";
import { KnowledgePanel } from "./knowledge.js";
import { NowPanel } from "./now.js";
import { SearchBox, SearchPanel } from "./search.js";
import { SessionsPanel } from "./sessions.js";
import { Slider, type Time, useTime } from "./slider.js";
import { drawerFor, Sources } from "./sources.js";
import { TABS, Tabs, tabNamed } from "./tabs.js";
import { TasksPanel } from "./tasks.js";
import { WorkflowsPanel } from "./workflows.js";

const PANELS = {
  now: NowPanel,
  workflows: WorkflowsPanel,
  sessions: SessionsPanel,
  tasks: TasksPanel,
  memory: KnowledgePanel,
  graph: GraphPanel,
  history: HistoryPanel,
};

function App(): VNode {
  const { at, theme, q, ...view } = useView();
  const tab = tabNamed(view.tab);
  const [clicked, setClicked] = useState<EventOrigin | null>(null);
  const { isConnected } = useChanges();
  const time = useTime();
  const { answer: ledger } = useRequest("ledger", {}, Number(isConnected));
  const title = printable(ledger?.title ?? "");
  useLayoutEffect(() => setTheme(theme), [theme]);
  useLayoutEffect(() => scrollTo(0, 0), [tab, q, view.workflow, view.story]);
  useEffect(() => {
    document.title = title === "" ? "Cairn" : `${title} · Cairn`;
  }, [title]);
  const showOrigin = (origin: EventOrigin): void => {
    setClicked(origin);
    go(drawerFor(origin));
  };
  return (
    <Ledger.Provider value={ledger}>
      <ShowOrigin.Provider value={showOrigin}>
        <header class={at === undefined ? "top" : "top past"}>
          <div class="bar">
            <h1>
              <Logo /> Cairn{" "}
              <bdi class="project" title={title}>
                {title}
              </bdi>
            </h1>
            <Tabs tab={tab} isSearching={q !== undefined} />
            <SearchBox />
            <button
              type="button"
              onClick={() => adjust({ theme: otherTheme() })}
              aria-label="Switch between light and dark"
            >
              ◐
            </button>
          </div>
          <Slider {...time} />
        </header>
        <main aria-label={q === undefined ? TABS[tab] : "Search"}>
          {!isConnected && (
            <div class="banner bad" role="alert">
              <strong>{UNREACHABLE.message}</strong>
              <p>{UNREACHABLE.hint} What follows may be out of date.</p>
            </div>
          )}
          <Panel moment={time.moment} />
        </main>
        <Sources clicked={clicked} />
      </ShowOrigin.Provider>
    </Ledger.Provider>
  );
}

function Panel({ moment: { answer, failure } }: Pick<Time, "moment">): VNode {
  const { at, q, ...view } = useView();
  const tab = tabNamed(view.tab);
  if (tab === "integrity" && q === undefined)
    return <IntegrityPanel past={at === undefined ? null : answer} />;
  // A snapshot could still answer, with what the log no longer proves.
  if (failure?.code === "LEDGER_DAMAGED") return <Damage problem={failure.message} />;
  const Chosen = tab === "integrity" || q !== undefined ? SearchPanel : PANELS[tab];
  return <Chosen />;
}

followChanges();
document.getElementById("notice")?.remove();
render(<App />, document.getElementById("page") as HTMLElement);
