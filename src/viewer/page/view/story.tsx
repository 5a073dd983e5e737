import type { VNode } from "preact";
import type { Todo } from "../../../../projections/activity/todos.js";
import { describeOutcome } from "../../../../projections/evidence/views.js";
import { distinct } from "../../../../projections/kernel/lists.js";
import { clip, firstFew, oneLine } from "../../../../projections/kernel/text.js";
import type { Scene } from "../../../../projections/report/story.js";
import type { SessionInFull } from "../../stories.js";
import { LongList } from "../lists.js";
import { Badge, Card, Detail, second, Text, Title, thousands, toneOf } from "../parts.js";
import { Link } from "./address.js";
import { Folded, Run } from "./output.js";
import { StepChart } from "./step-chart.js";

const MARKS: Readonly<Record<Todo["status"], string>> = {
  pending: "○",
  active: "◐",
  done: "●",
  dropped: "–",
};

export function SessionStory({ story }: { readonly story: SessionInFull }): VNode {
  const { id, asked, actor, at, lastAt, scenes, ending, lanes, edited, workflows } = story;
  const links = workflows.map((workflow) => (
    <Link key={workflow} to={{ tab: "workflows", workflow }}>
      <Text of={workflow} />
    </Link>
  ));
  return (
    <>
      <Card title="Session">
        <p class="goal">
          <Text of={asked ?? id} />
        </p>
        <Detail text={[actor, id, `${second(at)} to ${second(lastAt)}`]} />
        <Totals {...story} />
        <Detail label="Edited" text={edited} />
        <Detail label="Workflows" text={links} />
        <h3>{ending?.label ?? "No ending is on record"}</h3>
        <p>{ending ? <Text of={ending.text} /> : "It is still at work, or it stopped without a word."}</p>
      </Card>
      {lanes.length > 0 && <StepChart lanes={lanes} lastAt={lastAt} />}
      <Card title="Story" count={scenes.length}>
        <LongList items={scenes} first={200}>
          {(scene) => (
            <li key={scene.id} class={`scene ${scene.kind} ${toneOfScene(scene)}`}>
              <time title={second(scene.at)}>{second(scene.at).slice(11, 19)}</time>
              <span class="kind">{scene.label}</span>
              <div>
                <SceneBody scene={scene} />
              </div>
            </li>
          )}
        </LongList>
      </Card>
    </>
  );
}

function Totals({ prompts, calls, failedCalls, tokens, scenes }: SessionInFull): VNode {
  const runs = scenes.flatMap((scene) => (scene.kind === "checked" ? scene.receipt : []));
  const totals = [
    [prompts, "prompt", "prompts"],
    [calls, "tool call", "tool calls"],
    [failedCalls, "failed call", "failed calls"],
    [runs.length, "check run", "checks run"],
    [runs.filter(({ outcome }) => outcome !== "passed").length, "failed check", "failed checks"],
    [tokens.input, "token in", "tokens in"],
    [tokens.cached, "cached", "cached"],
    [tokens.output, "token out", "tokens out"],
  ] as const;
  return (
    <ul class="totals">
      {totals
        .filter(([count]) => count > 0)
        .map(([count, one, many]) => (
          <li key={one}>
            <strong>{thousands(count)}</strong> {count === 1 ? one : many}
          </li>
        ))}
    </ul>
  );
}

function toneOfScene(scene: Scene): string {
  if (scene.kind === "checked") return toneOf(scene.receipt.outcome);
  return scene.kind === "asked"
    ? "busy"
    : scene.kind === "ran" && scene.outcome === "failed"
      ? "bad"
      : "plain";
}

function SceneBody({ scene }: { readonly scene: Scene }): VNode {
  const title = (text: string): VNode => <Title title={text} ids={[scene.id]} />;
  switch (scene.kind) {
    case "asked":
    case "answered":
      return <Text of={scene.text} />;
    case "plan":
      return (
        <>
          {title(scene.title)}
          {scene.todos.map(({ text, status }) => (
            <p key={text} class="detail">
              <span role="img" aria-label={status}>
                {MARKS[status]}
              </span>{" "}
              <Text of={text} />
            </p>
          ))}
        </>
      );
    case "edited":
      return <Detail text={distinct(scene.items)} />;
    case "folded":
      return (
        <Folded
          label={firstFew(
            scene.items.map((text) => oneLine(clip(text, 80))),
            1,
          )}
          isOpen={false}
        >
          {scene.items.map((text, index) => (
            <Detail key={index} text={text} />
          ))}
        </Folded>
      );
    case "ran":
      return (
        <div class="line">
          {title(scene.text)} {scene.outcome !== "ok" && <Badge of={scene.outcome}>{scene.result}</Badge>}
        </div>
      );
    case "checked":
      return (
        <>
          <div class="line">
            {title(`${scene.receipt.name} ${describeOutcome(scene.receipt)}`)}{" "}
            <Badge of={scene.receipt.outcome} />
          </div>
          <Run receipt={scene.receipt} />
        </>
      );
    case "recorded":
      return title(scene.text);
  }
}
