import type { VNode } from "preact";
import { go } from "./address.js";

export const TABS = {
  now: "Now",
  workflows: "Workflows",
  sessions: "Sessions",
  tasks: "Tasks",
  memory: "Memory",
  graph: "Graph",
  history: "History",
  integrity: "Integrity",
};
export type Tab = keyof typeof TABS;

const NAMES = Object.keys(TABS) as Tab[];

export function tabNamed(name: string | undefined): Tab {
  return NAMES.find((known) => known === name) ?? "now";
}

export function Tabs({ tab, isSearching }: { readonly tab: Tab; readonly isSearching: boolean }): VNode {
  const pick = (name: Tab | undefined): void => go({ tab: name, q: undefined });
  const onKey = ({ key, currentTarget }: KeyboardEvent): void => {
    const step = { ArrowRight: 1, ArrowLeft: NAMES.length - 1 }[key];
    if (step === undefined) return;
    const index = (NAMES.indexOf(tab) + step) % NAMES.length;
    pick(NAMES[index]);
    (currentTarget as HTMLElement).querySelectorAll("button")[index]?.focus();
  };
  return (
    <div role="tablist" onKeyDown={onKey}>
      {NAMES.map((name) => (
        <button
          key={name}
          type="button"
          role="tab"
          aria-selected={name === tab && !isSearching}
          tabIndex={name === tab ? 0 : -1}
          onClick={() => pick(name)}
        >
          {TABS[name]}
        </button>
      ))}
    </div>
  );
}
