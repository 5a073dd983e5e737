// The three pages of a feature.
import { prose } from "../kernel/text.js";
import type { Plan } from "../workflow/plan/plan.js";

interface FeatureSpec {
  readonly goal: string;
  readonly acceptance: readonly string[];
  readonly constraints: readonly string[];
  readonly antiGoals: readonly string[];
}

function bullets(items: readonly string[]): string[] {
  return items.length === 0 ? [] : [...items.map((item) => `- ${prose(item)}`), ""];
}

/** Its headings are the labels that the reality check reads. */
export function specPage(name: string, { goal, acceptance, constraints, antiGoals }: FeatureSpec): string {
  const sections = {
    Goal: [goal],
    Acceptance: acceptance,
    Constraints: constraints,
    "Anti-goals": antiGoals,
  };
  const body = Object.entries(sections).flatMap(([title, items]) => [`## ${title}`, "", ...bullets(items)]);
  return [`# Specification of ${name}`, "", ...body].join("\n");
}

export function planPage({ goal, acceptance }: FeatureSpec): string {
  return [
    `# ${prose(goal)}\n`,
    "## Phase 1: Design\n",
    ...bullets(["The open points of spec.md are settled"]),
    "## Phase 2: Build\n\nDepends on: Phase 1\n",
    ...bullets(acceptance),
    "## Phase 3: Verify\n\nDepends on: Phase 2\n",
    ...bullets(["A check covers each line of acceptance"]),
  ].join("\n");
}

export function tasksPage(name: string, { phases }: Plan): string {
  const tasks = phases.flatMap(({ id, title, dependsOn, acceptance }) => [
    `- [ ] ${prose(title)} (${id}${dependsOn.length === 0 ? "" : `, after ${dependsOn.join(", ")}`})`,
    ...acceptance.map((line) => `  - ${prose(line)}`),
  ]);
  return [`# Tasks of ${name}`, "", ...tasks, ""].join("\n");
}
