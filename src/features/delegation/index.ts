import { audit, plan, route } from "./advice.js";
import { calibration, card, respond, verify } from "./cards.js";
import { judge } from "./judgment.js";
import { run } from "./run.js";
import { review, trust } from "./trust.js";
import { probe, workers } from "./workers.js";

export const operations = {
  delegate: {
    audit,
    plan,
    workers,
    probe,
    route,
    run,
    review,
    trust,
    judge,
    card,
    respond,
    verify,
    calibration,
  },
};
