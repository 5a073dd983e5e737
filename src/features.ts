import activity from "./features/activity/feature.js";
import agents from "./features/agents/feature.js";
import audit from "./features/audit/feature.js";
import check from "./features/check/feature.js";
import ci from "./features/ci/feature.js";
import consolidation from "./features/consolidation/feature.js";
import context from "./features/context/feature.js";
import decisions from "./features/decisions/feature.js";
import delegation from "./features/delegation/feature.js";
import doctor from "./features/doctor/feature.js";
import evidence from "./features/evidence/feature.js";
import graph from "./features/graph/feature.js";
import guard from "./features/guard/feature.js";
import handoff from "./features/handoff/feature.js";
import lifecycle from "./features/lifecycle/feature.js";
import log from "./features/log/feature.js";
import memory from "./features/memory/feature.js";
import overview from "./features/overview/feature.js";
import packs from "./features/packs/feature.js";
import peers from "./features/peers/feature.js";
import prune from "./features/prune/feature.js";
import recall from "./features/recall/feature.js";
import report from "./features/report/feature.js";
import runtime from "./features/runtime/feature.js";
import sync from "./features/sync/feature.js";
import team from "./features/team/feature.js";
import workflow from "./features/workflow/feature.js";

/** Every feature, in the order in which `status`, the help and the reference show them. */
export const FEATURES = [
  evidence,
  workflow,
  lifecycle,
  check,
  handoff,
  overview,
  log,
  audit,
  prune,
  sync,
  delegation,
  decisions,
  guard,
  memory,
  consolidation,
  recall,
  packs,
  team,
  runtime,
  graph,
  context,
  activity,
  agents,
  doctor,
  peers,
  report,
  ci,
] as const;
