import type { VNode } from "preact";
import { taskOffers } from "../../../../projections/report/offers.js";
import type { TaskStatus } from "../../../../projections/team/task.js";
import { describeCounts } from "../../../../projections/team/views.js";
import { Listing } from "../lists.js";
import { Card, Detail } from "../parts.js";
import { TaskItem } from "../task.js";
import { useView } from "./address.js";
import { AnswerBox } from "./answer-box.js";
import { usePolledAnswer } from "./api.js";
import { Hint, Offers } from "./commands.js";

const COLUMNS: readonly Partial<Record<TaskStatus, string>>[] = [
  { pending: "Pending" },
  { failed: "Failed", claimed: "Claimed" },
  { completed: "Completed", cancelled: "Cancelled" },
];

export function TasksPanel(): VNode {
  return (
    <AnswerBox asked={usePolledAnswer("tasks", { at: useView().at })}>
      {({ tasks, counts }) => (
        <>
          <Card title="Tasks" count={tasks.length}>
            {tasks.length === 0 && (
              <Hint command='cairn task add "…"'>Agents can share a list of tasks.</Hint>
            )}
            <Detail text={tasks.length > 0 && describeCounts(counts)} />
          </Card>
          <div class="columns board">
            {COLUMNS.map((titles) => (
              <div key={Object.keys(titles).join()}>
                {Object.entries(titles).map(([wanted, title]) => (
                  <Listing key={wanted} title={title} items={tasks.filter(({ status }) => status === wanted)}>
                    {(task) => (
                      <TaskItem key={task.id} task={task}>
                        <Offers offers={taskOffers(task)} />
                      </TaskItem>
                    )}
                  </Listing>
                ))}
              </div>
            ))}
          </div>
        </>
      )}
    </AnswerBox>
  );
}
