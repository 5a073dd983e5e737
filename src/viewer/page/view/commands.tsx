// The page changes nothing, so it offers the commands that would.
import { createContext, type VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import { clip, printable, shellWords } from "../../../../projections/kernel/text.js";
import type { Offer } from "../../../../projections/report/offers.js";
import type { LedgerFacts } from "../../answers.js";
import { Empty, type Parent, Text } from "../parts.js";
import { useView } from "./address.js";

export const Ledger = createContext<LedgerFacts | null>(null);

/** A command as it must be typed to reach this ledger. Null for a bundle or the past, which no command can change. */
function useTyped(command: string, isOfPresent = false): string | null {
  const ledger = useContext(Ledger);
  const isPast = useView().at !== undefined && !isOfPresent;
  if (ledger === null || ledger.isBundle || isPast) return null;
  const program = shellWords(["cairn", ...(ledger.dir === null ? [] : ["--dir", ledger.dir])]);
  return printable(command.replace(/(?<=^|&& )cairn(?= )/, () => program));
}

export function Copy({ text }: { readonly text: string }): VNode {
  const [copied, setCopied] = useState<string | null>(null);
  return (
    <button
      type="button"
      onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(text))}
      onBlur={() => setCopied(null)}
    >
      {copied === text ? "Copied" : "Copy"}
    </button>
  );
}

/** One that `isOfPresent` is about the ledger as it is now, wherever the slider is. */
export function Command({
  text,
  isOfPresent,
}: {
  readonly text: string;
  readonly isOfPresent?: boolean;
}): VNode | null {
  const typed = useTyped(text, isOfPresent);
  if (typed === null) return null;
  return (
    <div class="line command">
      <code>{typed}</code>
      <Copy text={typed} />
    </div>
  );
}

/** The ways to settle a thing. Picking one shows its command. */
export function Offers({ offers }: { readonly offers: readonly Offer[] }): VNode | null {
  const [picked, pick] = useState<string | null>(null);
  const isOffered = useTyped("") !== null;
  if (!isOffered || offers.length === 0) return null;
  const chosen = offers.find(({ command }) => command === picked);
  return (
    <>
      <div class="offers">
        <span class="detail">Command for:</span>
        {offers.map(({ label, command }) => (
          <button
            key={command}
            type="button"
            aria-pressed={command === picked}
            onClick={() => pick(command === picked ? null : command)}
          >
            <Text of={clip(label, 60)} />
          </button>
        ))}
      </div>
      {chosen && <Command text={chosen.command} />}
    </>
  );
}

/** What an empty list says, with the command that would fill it. */
export function Hint({ command, children }: Parent & { readonly command: string }): VNode {
  const typed = useTyped(command);
  return (
    <Empty>
      {children} {typed && <code>{typed}</code>}
    </Empty>
  );
}
