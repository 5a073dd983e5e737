import type { VNode } from "preact";
import { useState } from "preact/hooks";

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
