import type { LanguageModel } from "ai";

export type Model = Extract<LanguageModel, { readonly specificationVersion: "v3" }>;
type Streamed = Awaited<ReturnType<Model["doStream"]>>;
type Part = Streamed["stream"] extends ReadableStream<infer Item> ? Item : never;

/**
 * Passes a reply on as it comes, up to its first call of a tool. The rest waits until the reply is recorded: a tool
 * must not run for a reply that a restart would ask for again. It rejects if the stream never opens, so the SDK retries.
 */
export function recordedStream(
  open: () => PromiseLike<Streamed>,
  record: (action: () => Promise<Part[]>) => Promise<Part[]>,
): Promise<Streamed> {
  return new Promise((resolve, reject) => {
    let reader: ReadableStreamDefaultController<Part> | undefined;
    const stream = new ReadableStream<Part>({
      start: (controller) => {
        reader = controller;
      },
      cancel: () => {
        reader = undefined;
      },
    });
    let sent = 0;

    async function receive(): Promise<Part[]> {
      const source = await open();
      resolve({ stream });
      const parts: Part[] = [];
      for await (const part of source.stream) {
        if (part.type === "error") throw part.error;
        const isLive = sent === parts.length && part.type !== "tool-call" && part.type !== "finish";
        parts.push(part);
        if (isLive) reader?.enqueue(parts[sent++] as Part);
      }
      return parts;
    }

    record(receive)
      .then((parts) => {
        resolve({ stream });
        for (const part of parts.slice(sent)) reader?.enqueue(part);
      })
      .catch((error) => {
        reject(error);
        reader?.enqueue({ type: "error", error });
      })
      .finally(() => reader?.close());
  });
}
