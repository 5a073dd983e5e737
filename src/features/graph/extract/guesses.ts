// Resolves each file's guessed links against the declarations of the whole project.

import { type EdgeKind, nodeKind } from "../../../../projections/graph/model.js";
import { append } from "../../../../projections/kernel/lists.js";
import type { Guess, Model, Relations } from "./facts.js";
import { HOLE } from "./symbols/texts.js";

export interface Resolved {
  readonly to: string;
  /** Overrides the link's kind. */
  readonly kind?: EdgeKind;
}

const NESTED_WRITE = /^(?:create|createMany|connectOrCreate|update|updateMany|upsert|delete|deleteMany)$/;

export class Guesses {
  /** The tables that the project declares. */
  readonly models: readonly Model[];
  readonly #byName = new Map<string, Model>();
  readonly #hasOrm: boolean;
  readonly #ids: ReadonlySet<string>;
  /** Endpoints, by their number of segments. */
  readonly #endpoints = new Map<number, { id: string; method: string; segments: string[] }[]>();

  /** `models` are in file order, which for migrations is chronological. */
  constructor(models: readonly Model[], ids: ReadonlySet<string>) {
    const mapped = models.filter(({ by }) => by === "prisma" || by === "variable");
    const migrated = new Map<string, Model>();
    for (const model of models) {
      if (model.by === "sql") migrated.set(model.table, model);
      if (model.by === "drop") migrated.delete(model.table);
    }
    // An ORM's schema is current, so its migrations are ignored.
    this.#hasOrm = mapped.length > 0;
    this.models = this.#hasOrm ? mapped : [...migrated.values()];
    for (const model of this.models) {
      this.#byName.set(`${model.by} ${model.name.toLowerCase()}`, model);
      this.#byName.set(`sql ${model.table.toLowerCase()}`, model);
    }
    this.#ids = ids;
    for (const id of [...ids].filter((other) => nodeKind(other) === "endpoint")) {
      const [method = "", ...segments] = id.slice("endpoint:".length).split("/").filter(Boolean);
      append(this.#endpoints, segments.length, { id, method: method.slice(0, -1), segments });
    }
  }

  resolve(guess: Guess): Resolved[] {
    if (guess.by === "request") return this.#requested(guess.name, guess.method);
    if (guess.by === "tool") return this.#ids.has(`tool:${guess.name}`) ? [{ to: `tool:${guess.name}` }] : [];
    const model = this.#byName.get(`${guess.by} ${guess.name.toLowerCase()}`);
    if (model === undefined)
      return guess.by === "sql" && !this.#hasOrm ? [{ to: `database:${guess.name}` }] : [];
    return [
      { to: `database:${model.table}` },
      ...(guess.by === "prisma" ? this.#related(model, guess.relations) : []),
    ];
  }

  #related(model: Model, keys: Relations): Resolved[] {
    return [...keys].flatMap(([key, inner]) => {
      const other = this.#byName.get(`prisma ${model.fields?.get(key)?.toLowerCase()}`);
      if (other === undefined) return this.#related(model, inner);
      const kind = [...inner.keys()].some((operation) => NESTED_WRITE.test(operation)) ? "writes" : "reads";
      return [{ to: `database:${other.table}`, kind } as const, ...this.#related(other, inner)];
    });
  }

  #requested(url: string, method: string | null): Resolved[] {
    const asked = url
      .replace(/^(?:\w+:\/\/[^/]*|\0)|[?#].*/g, "")
      .split("/")
      .filter(Boolean);
    const matching = (this.#endpoints.get(asked.length) ?? []).filter(
      (endpoint) =>
        (endpoint.method === (method ?? "GET") || endpoint.method === "ALL") &&
        endpoint.segments.every((segment, index) => segment === asked[index] || segment.startsWith(":")),
    );
    const exact = matching.filter(
      ({ segments }) => !asked.includes(HOLE) && segments.join() === asked.join(),
    );
    return (exact.length > 0 ? exact : matching).map(({ id }) => ({ to: id }));
  }
}
