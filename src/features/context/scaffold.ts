import { planPage, specPage, tasksPage } from "../../../projections/context/scaffold.js";
import { oneLine, slug } from "../../../projections/kernel/text.js";
import { sha256Hex } from "../../engine/log/digest.js";
import { attempt, fail, type Op, type OpGen, workspace } from "../../operation/context.js";
import { flag, list, optionalText, text } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import type { Workspace } from "../../platform/workspace.js";
import { readDocument, writeDocument } from "./files.js";

export interface SpecPage {
  readonly path: string;
  /** `kept` is a page that a person has edited. */
  readonly state: "written" | "unchanged" | "kept";
}

export interface Scaffolded {
  readonly pages: readonly SpecPage[];
  /** The workflow that was started. */
  readonly workflow: string | null;
}

const FOLDER = "docs/specs";
const MARK = /\n<!-- cairn wrote this page \(\w+\), and leaves it alone once it is edited -->\n$/;

function marked(body: string): string {
  return `${body}\n<!-- cairn wrote this page (${sha256Hex(body).slice(0, 12)}), and leaves it alone once it is edited -->\n`;
}

/** With no body, a page stays as it is. */
async function writePage(here: Workspace, path: string, body: string | null): Promise<SpecPage> {
  const before = await readDocument(here, path);
  if (before !== null && before !== marked(before.replace(MARK, ""))) return { path, state: "kept" };
  if (body === null || before === marked(body)) return { path, state: "unchanged" };
  writeDocument(here, path, marked(body));
  return { path, state: "written" };
}

export const feature = defineOperation({
  name: "context feature",
  description: "Write a feature's spec, plan and tasks, and start its workflow if asked",
  example: 'cairn context feature login --goal "Add login" --acceptance "A wrong password is refused"',
  input: {
    name: text(`its folder under ${FOLDER}`),
    goal: optionalText("what it is for; without one, only the tasks are brought in line with the plan"),
    acceptance: list("something that must hold when it is done"),
    constraints: list("something that limits the work"),
    antiGoals: list("something that it must not do"),
    start: flag("start a workflow from its plan"),
  },
  cli: { positional: ["name"] },
  *run(input): OpGen<Scaffolded> {
    const here = yield* workspace;
    const { goal, acceptance = [], constraints = [], antiGoals = [] } = input;
    const name = slug(input.name);
    const pathOf = (page: string): string => `${FOLDER}/${name}/${page}.md`;
    const readPlanPage = attempt(() => readDocument(here, pathOf("plan")));
    const needsGoal =
      [acceptance, constraints, antiGoals].flat().length > 0 || (yield* readPlanPage) === null;
    if (name === "" || (goal === undefined && needsGoal)) {
      const hint = 'For example: cairn context feature login --goal "Add login"';
      return yield* fail("INVALID_INPUT", "A feature needs a name and a goal.", hint);
    }
    const described = goal === undefined ? null : { goal, acceptance, constraints, antiGoals };
    const write = (page: string, body: string | null): Op<SpecPage> =>
      attempt(() => writePage(here, pathOf(page), body));
    const spec = yield* write("spec", described && specPage(name, described));
    const planned = yield* write("plan", described && planPage(described));
    const plan = (yield* readPlanPage)?.replace(MARK, "");
    const { readPlan } = yield* attempt(() => import("../../../projections/workflow/plan/read.js"));
    const outline = readPlan(plan);
    const pages = [spec, planned, yield* write("tasks", tasksPage(name, outline))];
    if (!input.start) return { pages, workflow: null };
    const { start } = yield* attempt(() => import("../lifecycle/workflows.js"));
    const started = yield* start.run({ plan, goal: goal ?? outline.goal ?? name });
    return { pages, workflow: started.workflow?.id ?? null };
  },
  text: ({ pages, workflow }, { name }) =>
    [
      ...pages.map(({ path, state }) =>
        oneLine(`${path}: ${state === "kept" ? "edited, so left alone" : state}`),
      ),
      workflow === null
        ? `When the plan is right: cairn context feature ${slug(name)} --start`
        : `Started workflow ${workflow}. See: cairn status`,
    ].join("\n"),
});
