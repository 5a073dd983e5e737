// The "graph" section of `cairn.json`, and the rules that it makes.

import * as Schema from "effect/Schema";
import { CairnError } from "../kernel/errors.js";
import { suggest } from "../kernel/nearest.js";
import { firstFew } from "../kernel/text.js";
import { fitsWildcard } from "../shared/paths.js";
import { Text, Texts } from "../shared/schema.js";
import { wayTo } from "./graph.js";
import { evidenceOf, type Rule } from "./judge.js";
import { Severity } from "./model.js";
import { BUILT_IN_RULES } from "./rules.js";

const Level = Schema.Literals(["off", ...Severity.literals]);
const Sentence = Text.check(Schema.isMaxLength(2000));

const RuleSetting = Schema.Struct({
  severity: Schema.optionalKey(Level),
  subjects: Schema.optionalKey(Texts),
  except: Schema.optionalKey(Texts),
  reaches: Schema.optionalKey(Texts),
  metBy: Schema.optionalKey(Texts),
  problem: Schema.optionalKey(Sentence),
  repair: Schema.optionalKey(Sentence),
});
type RuleSetting = typeof RuleSetting.Type;

export const GraphSetting = Schema.Struct({
  exclude: Schema.optionalKey(Texts),
  rules: Schema.optionalKey(Schema.Record(Schema.String, Schema.Union([Level, RuleSetting]))),
});
export type GraphSetting = typeof GraphSetting.Type;

export const SETTING_EXAMPLE =
  '{"exclude": ["templates"], "rules": {"refusal-test": "off", "audit-log": {"metBy": ["function:*#track"]}}}';

const BUILT_IN_NAMES = BUILT_IN_RULES.map(({ name }) => name);

export function rulesOf({ rules = {} }: GraphSetting): Rule[] {
  const settings = new Map(Object.entries(rules));
  const names = new Set([...BUILT_IN_NAMES, ...settings.keys()]);
  return [...names].flatMap((name) => {
    const given = settings.get(name) ?? {};
    const setting = typeof given === "string" ? { severity: given } : given;
    const base = BUILT_IN_RULES.find((rule) => rule.name === name) ?? ownRule(name, setting);
    const { severity = base.severity } = setting;
    return severity === "off" ? [] : [configured({ ...base, severity }, setting)];
  });
}

/** A subject that reaches `reaches` breaks this rule, unless it also reaches `metBy`. */
function ownRule(name: string, { subjects, reaches, metBy }: RuleSetting): Rule {
  const refuse = (problem: string, hint: string): never => {
    throw new CairnError("INVALID_CONFIG", `cairn.json, in "graph": the rule "${name}" ${problem}.`, hint);
  };
  if (subjects === undefined) refuse('is not built in, and has no "subjects"', suggest(name, BUILT_IN_NAMES));
  if (!/^[a-z][a-z\d-]{0,40}$/.test(name))
    refuse("has an unusable name", 'Use up to 41 small letters, digits and hyphens, as in "rate-limit".');
  const broken = reaches ? `reaches ${firstFew(reaches, 3)}` : "is not allowed";
  return {
    name,
    severity: "medium",
    repair: metBy ? `Make it use ${firstFew(metBy, 3)}.` : "Remove what the evidence shows.",
    concerns: () => true,
    judge: () => ({ problem: metBy ? `does not use ${firstFew(metBy, 3)}` : broken }),
  };
}

function configured(
  rule: Rule,
  { subjects, except = [], reaches, metBy = [], problem, repair = rule.repair }: RuleSetting,
): Rule {
  return {
    ...rule,
    repair,
    concerns: (node) =>
      (subjects ? matchesAny(subjects, node.id) : rule.concerns(node)) && !matchesAny(except, node.id),
    judge: (subject, graph) => {
      const violation = rule.judge(subject, graph);
      if (violation === null) return null;
      const reach = graph.reach(subject.id);
      const trigger = reaches && reach.find(({ node }) => matchesAny(reaches, node.id));
      if ((reaches && !trigger) || reach.some(({ node }) => matchesAny(metBy, node.id))) return null;
      return {
        problem: problem ?? violation.problem,
        evidence: violation.evidence ?? (trigger ? wayTo(trigger).map(evidenceOf) : []),
      };
    },
  };
}

function matchesAny(patterns: readonly string[], id: string): boolean {
  return patterns.some((pattern) => fitsWildcard(pattern, id));
}
