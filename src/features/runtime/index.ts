import * as checkpoint from "./checkpoints.js";
import * as goal from "./goals.js";
import * as queue from "./queue.js";
import * as session from "./sessions.js";
import * as step from "./steps.js";
import * as turn from "./turns.js";

export const operations = {
  session: {
    start: session.start,
    resume: session.resume,
    fork: session.fork,
    steer: session.steer,
    show: session.show,
    list: session.list,
  },
  turn: {
    start: turn.start,
    next: turn.next,
    boundary: turn.boundary,
    end: turn.end,
    retry: turn.retry,
    list: turn.list,
  },
  queue: {
    add: queue.add,
    edit: queue.edit,
    delete: queue.remove,
    clear: queue.clear,
    pause: queue.pause,
    resume: queue.resume,
    list: queue.list,
  },
  goal: {
    set: goal.set,
    pause: goal.pause,
    resume: goal.resume,
    block: goal.block,
    complete: goal.complete,
    show: goal.show,
  },
  step: { list: step.list, show: step.show, resolve: step.resolve },
  checkpoint: { save: checkpoint.save, show: checkpoint.show, list: checkpoint.list },
};
