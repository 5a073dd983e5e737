// Reads an operation's input schema for what a command line needs to know.
import * as SchemaAST from "effect/SchemaAST";
import type { Operation } from "../operation/operation.js";

export interface Field {
  readonly name: string;
  /** Without the dashes. */
  readonly flag: string;
  readonly kind: "text" | "number" | "switch" | "list";
  readonly choices: readonly string[] | null;
  readonly isRequired: boolean;
  readonly description: string;
}

const KINDS: Readonly<Record<string, Field["kind"]>> = {
  Number: "number",
  Boolean: "switch",
  Arrays: "list",
};

export function fieldsOf({ input }: Operation): Field[] {
  return (input.ast as SchemaAST.Objects).propertySignatures.map(({ name: key, type }) => {
    const name = String(key);
    const isRequired = !SchemaAST.isOptional(type);
    // An optional field is a union of its schema and `undefined`.
    const value = isRequired ? type : ((type as SchemaAST.Union).types[0] as SchemaAST.AST);
    const kind = KINDS[value._tag] ?? "text";
    const hyphenated = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
    const literals = value._tag === "Union" && value.types.every(SchemaAST.isLiteral) ? value.types : null;
    return {
      name,
      flag: kind === "list" ? hyphenated.replace(/s$/, "") : hyphenated,
      kind,
      choices: literals?.map(({ literal }) => String(literal)) ?? null,
      isRequired,
      description: SchemaAST.resolveDescription(value) ?? "",
    };
  });
}
