import fc from "fast-check";
import { expect, test } from "vitest";
import { builtInNamed } from "../projections/catalog.js";
import { fold } from "../projections/index.js";
import {
  addMember,
  membersBackwards,
  membersOf,
  removeMember,
  sizeOf,
} from "../projections/shared/sorted.js";
import { board, rankOf, TASKS } from "../projections/team/board.js";
import { mail, messageFrom, unreadBy } from "../projections/team/messages.js";
import { allTasks, readyTasks, taskAt } from "../projections/team/queue.js";
import { TASK_STATUSES } from "../projections/team/task.js";
import { mailTopics, taskTopics } from "../projections/team/topics.js";

const one = (...values) => fc.constantFrom(...values);
const time = (minute) => new Date(Date.UTC(2027, 0, 2, 10, minute)).toISOString();

/** Few names, so that events meet as those of two clones would: rival claims, cycles, work on unknown tasks. */
function histories(fields) {
  const event = fc.oneof(
    ...Object.entries(fields).map(([type, data]) =>
      fc.record({ type: one(type), actor: one("ann", "bob"), data: fc.record(data) }),
    ),
  );
  return fc
    .array(event, { maxLength: 60, size: "max" })
    .map((events) =>
      events.map((rest, index) => ({ id: String(100 + index), v: 1, at: time(index), ...rest })),
    );
}

function expectValid(events) {
  for (const { type, data } of events) expect(builtInNamed(type).validate(data).issues).toBeUndefined();
}

test("a sorted set holds what a plain set does, through splits and emptied pages", () => {
  const run = fc.record({
    isAdded: fc.boolean(),
    from: fc.nat(6000),
    length: fc.nat(5000),
    stride: one(1, -1, 7),
  });
  const property = fc.property(fc.array(run, { maxLength: 8 }), fc.nat(6000), (runs, after) => {
    const [rows, model] = [new Map(), new Set()];
    const key = (number) => String(100_000 + number);
    for (const { isAdded, from, length, stride } of runs) {
      for (let index = 0; index < length; index++) {
        const member = key(from + index * stride);
        (isAdded ? addMember : removeMember)(rows, "set", member);
        model[isAdded ? "add" : "delete"](member);
      }
    }
    const sorted = [...model].sort();
    expect([...membersOf(rows, "set", key(after))].join()).toBe(
      sorted.filter((member) => member > key(after)).join(),
    );
    expect([...membersBackwards(rows, "set")].join()).toBe(sorted.toReversed().join());
    expect(sizeOf(rows, "set")).toBe(model.size);
    for (const member of model) removeMember(rows, "set", member);
    expect([...rows.values()].filter((row) => row !== null)).toEqual([]);
  });
  fc.assert(property, { numRuns: 25 });
});

test("whatever happens to tasks, the board's sets agree with a scan of them", () => {
  const names = ["a", "b", "c", "__proto__"];
  const [task, attempt, expiresAt] = [one(...names), one(1, 1, 2, 3), fc.nat(90).map(time)];
  const dependsOn = fc.uniqueArray(task, { maxLength: 2 });
  const terms = {
    dependsOn,
    priority: fc.nat(2),
    role: one(null, "r"),
    assignee: one(null, null, "ann", "bob"),
  };
  const closing = { verdict: "verified", findings: [], commands: [], claims: [], risks: [], summary: "s" };
  const rest = { why: null, override: null, tree: null, changed: { paths: [], count: 0 } };
  const constants = (values) =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, one(value)]));
  const history = histories({
    "task.added": {
      task,
      ...terms,
      maxAttempts: one(1, 3),
      ...constants({ checks: [], title: "t", description: null, files: ["f"] }),
    },
    "task.edited": { task, ...terms },
    "task.claimed": { task, attempt, expiresAt },
    "task.renewed": { task, attempt, expiresAt },
    "task.released": { task, attempt, outcome: one("released", "failed", "lapsed"), reason: one(null) },
    "task.completed": { task, attempt, ...constants({ ...closing, ...rest }) },
    "task.cancelled": { task, reason: one("r") },
    "task.reopened": { task, reason: one("r") },
    "task.worktree_added": {
      task,
      worktree: one("w"),
      ...constants({ tree: null, branch: "b", base: null }),
    },
    "task.worktree_removed": { task, worktree: one("w") },
  });
  const property = fc.property(history, expiresAt, (events, now) => {
    expectValid(events);
    const rows = fold(board, events);
    const tasks = names.flatMap((name) => TASKS.get(rows, name) ?? []);
    expect(new Set(allTasks(rows, TASK_STATUSES))).toEqual(new Set(tasks));
    for (const { dependsOn, waitsFor } of tasks)
      expect(waitsFor.toSorted()).toEqual(
        dependsOn.filter((id) => TASKS.get(rows, id)?.status !== "completed").sort(),
      );

    const ready = tasks
      .filter((each) => taskAt(each, now).isReady)
      .sort((a, b) => (rankOf(a) < rankOf(b) ? -1 : 1));
    expect(readyTasks(rows, null, now, 9)).toEqual(ready);
    const forAnn = ready.filter(
      ({ assignee, role }) => assignee === "ann" || (assignee === null && role === null),
    );
    expect(readyTasks(rows, { actor: "ann", roles: [] }, now, 9)).toEqual(forAnn);
    expect(taskTopics(rows, { actor: "ann", worktree: "w", now }).topics).toHaveLength(4);
  });
  fc.assert(property, { numRuns: 500 });
});

test("an inbox holds exactly what was sent its way and is not read", () => {
  const room = one("r1", "r2");
  const history = histories({
    "message.sent": {
      to: one(null, null, "ann", "bob"),
      room: one(null, "r1", "r2"),
      text: one("hi", "@ann", "@bob"),
    },
    "message.read": { messages: fc.array(fc.nat(60).map((index) => String(100 + index))) },
    "room.joined": { room },
    "room.left": { room },
  });
  const property = fc.property(history, (events) => {
    expectValid(events);
    const [joinedAt, read] = [new Map(), new Set()];
    for (const { id, type, data } of events.filter(({ actor }) => actor === "ann")) {
      if (type === "room.left") joinedAt.delete(data.room);
      else if (type === "message.read") for (const message of data.messages) read.add(message);
      else if (data.room !== null && !joinedAt.has(data.room)) joinedAt.set(data.room, id);
    }
    const isForAnn = ({ id, from, to, room, mentions }) =>
      to === "ann" ||
      mentions.includes("ann") ||
      (from !== "ann" && to === null && (room === null || id > joinedAt.get(room)));
    const expected = events
      .filter(({ type }) => type === "message.sent")
      .map(messageFrom)
      .filter(isForAnn);
    const rows = fold(mail, events);
    expect(unreadBy(rows, { actor: "ann", limit: 99 }).messages).toEqual(
      expected.filter(({ id }) => !read.has(id)),
    );
    expect(mailTopics(rows, { actor: "ann" })).toHaveLength(1);
  });
  fc.assert(property, { numRuns: 300 });
});
