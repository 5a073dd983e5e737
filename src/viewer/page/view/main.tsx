import { render, type VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { printable } from "../../../../projections/kernel/text.js";
import { Drawer, EventInFull } from "../events.js";
import { Empty, type EventOrigin, Logo, ShowOrigin, thousands } from "../parts.js";
import { followSystemTheme, switchTheme } from "../theme.js";
import { AnswerBox } from "./answer-box.js";
import { useAnswer, useChanges, type Viewpoint } from "./api.js";
import { GraphPanel } from "./graph.js";
import { HistoryPanel } from "./history.js";
import { IntegrityPanel } from "./integrity.js";
import { KnowledgePanel } from "./knowledge.js";
import { NowPanel } from "./now.js";
import { Slider, type Wanted } from "./slider.js";

const TABS = { now: "Now", history: "History", memory: "Memory", graph: "Graph", integrity: "Integrity" };
type Tab = keyof typeof TABS;

const NAMES = Object.keys(TABS) as Tab[];
const opened = new URLSearchParams(location.hash.slice(1));

function App(): VNode {
  const [tab, setTab] = useState(NAMES.find((name) => name === opened.get("tab")) ?? "now");
  const [wanted, setWanted] = useState<Wanted>(opened.has("at") ? { at: opened.get("at") as string } : null);
  const [origin, setOrigin] = useState<EventOrigin | null>(null);
  const { revision, isConnected } = useChanges();
  const moment = useAnswer("moment", wanted ?? {}, revision);
  const title = printable(useAnswer("title", {}, Number(isConnected)).answer ?? "");
  const at = wanted === null ? undefined : (wanted.at ?? moment.answer?.event?.id);
  const viewpoint = { at, revision };
  useEffect(() => {
    // Browsers limit how often the address may change, and a drag would pass that.
    const timer = setTimeout(
      () => history.replaceState(null, "", `#${new URLSearchParams({ tab, ...(at && { at }) })}`),
      200,
    );
    return () => clearTimeout(timer);
  }, [tab, at]);
  useEffect(() => {
    document.title = title === "" ? "Cairn" : `${title} · Cairn`;
  }, [title]);
  const travel = (id: string): void => {
    setWanted({ at: id });
    setOrigin(null);
  };
  return (
    <ShowOrigin.Provider value={setOrigin}>
      <header class={wanted === null ? "top" : "top past"}>
        <div class="bar">
          <h1>
            <Logo /> Cairn <span class="project">{title}</span>
          </h1>
          <Tabs tab={tab} onPick={setTab} />
          <button
            type="button"
            class="theme"
            onClick={switchTheme}
            aria-label="Switch between light and dark"
          >
            ◐
          </button>
        </div>
        <Slider moment={moment} wanted={wanted} isConnected={isConnected} onMove={setWanted} />
      </header>
      <main aria-label={TABS[tab]}>
        {tab === "now" && <NowPanel {...viewpoint} />}
        {tab === "history" && <HistoryPanel {...viewpoint} />}
        {tab === "memory" && <KnowledgePanel {...viewpoint} />}
        {tab === "graph" && <GraphPanel {...viewpoint} />}
        {tab === "integrity" && <IntegrityPanel past={wanted && moment.answer} />}
      </main>
      {origin && (
        <Drawer title={origin.title} onClose={() => setOrigin(null)}>
          <Sources origin={origin} onTravel={travel} {...viewpoint} />
        </Drawer>
      )}
    </ShowOrigin.Provider>
  );
}

function Tabs({ tab, onPick }: { readonly tab: Tab; onPick(tab: Tab): void }): VNode {
  const onKey = ({ key, currentTarget }: KeyboardEvent): void => {
    const step = { ArrowRight: 1, ArrowLeft: NAMES.length - 1 }[key];
    if (step === undefined) return;
    const index = (NAMES.indexOf(tab) + step) % NAMES.length;
    onPick(NAMES[index] as Tab);
    (currentTarget as HTMLElement).querySelectorAll("button")[index]?.focus();
  };
  return (
    <div role="tablist" onKeyDown={onKey}>
      {NAMES.map((name) => (
        <button
          key={name}
          type="button"
          role="tab"
          aria-selected={name === tab}
          tabIndex={name === tab ? 0 : -1}
          onClick={() => onPick(name)}
        >
          {TABS[name]}
        </button>
      ))}
    </div>
  );
}

function Sources({
  origin,
  at,
  revision,
  onTravel,
}: Viewpoint & { readonly origin: EventOrigin; onTravel(id: string): void }): VNode {
  const asked = useAnswer(
    "sources",
    { ids: origin.ids?.filter(Boolean).join(), about: origin.about, at },
    revision,
  );
  return (
    <AnswerBox asked={asked}>
      {({ rows, start }) => (
        <>
          {rows.length === 0 && <Empty>No event is about this yet.</Empty>}
          {start > 0 && <Empty>{thousands(start)} older events are left out.</Empty>}
          {rows.map((row) => (
            <EventInFull key={row.id} row={row} isOpen={rows.length === 1}>
              <button type="button" onClick={() => onTravel(row.id)}>
                View as of this
              </button>
            </EventInFull>
          ))}
        </>
      )}
    </AnswerBox>
  );
}

followSystemTheme();
render(<App />, document.getElementById("page") as HTMLElement);
