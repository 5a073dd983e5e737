import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { printable } from "../../../../projections/kernel/text.js";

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

/** The page changes nothing, so it offers the command that would. */
export function CopyCommand({ text }: { readonly text: string }): VNode {
  return (
    <div class="line command">
      <code>{printable(text)}</code>
      <Copy text={printable(text)} />
    </div>
  );
}
