import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { taskOffers } from "../../../../projections/report/offers.js";
import type { TaskStatus } from "../../../../projections/team/task.js";
import { describeCounts } from "../../../../projections/team/views.js";
import { More } from "../lists.js";
import { Card, Detail } from "../parts.js";
import { TaskItem } from "../task.js";
import { useView } from "./address.js";
import { AnswerBox } from "./answer-box.js";
import { usePolledAnswer } from "./api.js";
import { Hint, Offers } from "./commands.js";

const COLUMNS: readonly (readonly (readonly [TaskStatus, title: string])[])[] = [
  [["pending", "Pending"]],
  [
    ["failed", "Failed"],
    ["claimed", "Claimed"],
  ],
  [
    ["completed", "Completed"],
    ["cancelled", "Cancelled"],
  ],
];
const FIRST_TASKS = 100;

export function TasksPanel(): VNode {
  const [limit, setLimit] = useState(FIRST_TASKS);
  return (
    <AnswerBox asked={usePolledAnswer("tasks", { at: useView().at, limit })}>
      {({ tasks, counts }) => {
        const total = Object.values(counts).reduce((sum, count) => sum + count);
        const card = ([status, title]: readonly [TaskStatus, string]): VNode | false => {
          const shown = tasks.filter((task) => task.status === status);
          return (
            counts[status] > 0 && (
              <Card key={status} title={title} count={counts[status]}>
                <ul>
                  {shown.map((task) => (
                    <TaskItem key={task.id} task={task}>
                      <Offers offers={taskOffers(task)} />
                    </TaskItem>
                  ))}
                </ul>
                <More others={counts[status] - shown.length} onClick={() => setLimit(limit * 4)} />
              </Card>
            )
          );
        };
        return (
          <>
            <Card title="Tasks" count={total}>
              {total === 0 && <Hint command='cairn task add "…"'>Agents can share a list of tasks.</Hint>}
              <Detail text={total > 0 && describeCounts(counts)} />
            </Card>
            <div class="columns board">
              {COLUMNS.map((column) => (
                <div key={column.join()}>{column.map(card)}</div>
              ))}
            </div>
          </>
        );
      }}
    </AnswerBox>
  );
}
