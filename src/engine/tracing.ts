// Spans for OpenTelemetry. Every copy of its API registers under one global name, so nothing has to be loaded.
import { CairnError } from "../../projections/kernel/errors.js";

type Attributes = Readonly<Record<string, string | number>>;

interface Span {
  setAttribute(name: string, value: string): unknown;
  setStatus(status: { readonly code: number }): unknown;
  end(): void;
}

interface Tracer {
  startActiveSpan<Result>(
    name: string,
    options: { attributes: Attributes },
    run: (span: Span) => Result,
  ): Result;
}

type Registry = Record<symbol, { readonly trace?: { getTracer(name: string): Tracer } } | undefined>;

const API = Symbol.for("opentelemetry.js.api.1");
const ERROR_STATUS = 2;

/** A failure's message is left out, since it may hold what an erasure must be able to remove. */
export function traced<Result>(
  name: string,
  attributes: Attributes,
  run: () => Promise<Result>,
): Promise<Result> {
  const tracer = (globalThis as unknown as Registry)[API]?.trace?.getTracer("cairnlog");
  if (tracer === undefined) return run();
  return tracer.startActiveSpan(name, { attributes }, async (span) => {
    try {
      return await run();
    } catch (error) {
      span.setAttribute("error.type", error instanceof CairnError ? error.code : "_OTHER");
      span.setStatus({ code: ERROR_STATUS });
      throw error;
    } finally {
      span.end();
    }
  });
}
