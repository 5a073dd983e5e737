import type { VNode } from "preact";
import { minute } from "../../../../projections/kernel/text.js";
import { LongList } from "../lists.js";
import { Card, Detail, Empty, plural, Text } from "../parts.js";
import { Link, useView } from "./address.js";
import { AnswerBox } from "./answer-box.js";
import { useAnswer, usePolledAnswer } from "./api.js";
import { Hint } from "./commands.js";
import { Filter, tallied } from "./filter.js";
import { SessionStory } from "./story.js";

export function SessionsPanel(): VNode {
  const { at, actor, story } = useView();
  const { answer: facets } = useAnswer("facets", { at });
  return (
    <AnswerBox asked={useAnswer("sessions", { at, actor })}>
      {(sessions) => {
        const shown = story ?? sessions[0]?.id;
        return (
          <div class="columns picker">
            <Card title="Sessions" count={sessions.length}>
              <div class="filters">
                <Filter
                  name="actor"
                  label="Agent"
                  choices={tallied(facets?.actor)}
                  clears={["story", "session", "top"]}
                />
              </div>
              {sessions.length === 0 && <Hint command="cairn install claude">No session is on record.</Hint>}
              <LongList items={sessions} first={25}>
                {(session) => (
                  <li key={session.id} class="entry">
                    <Link to={{ story: session.id }} isCurrent={session.id === shown}>
                      <Text of={session.asked ?? session.id} />
                      <Detail text={[session.actor, minute(session.at), plural(session.events, "event")]} />
                    </Link>
                  </li>
                )}
              </LongList>
            </Card>
            <div>{shown !== undefined && <Chosen key={shown} session={shown} />}</div>
          </div>
        );
      }}
    </AnswerBox>
  );
}

function Chosen({ session }: { readonly session: string }): VNode {
  const asked = usePolledAnswer("story", { at: useView().at, session }, (answer) =>
    Boolean(answer?.story?.lanes.some(({ status }) => status === "running" || status === "waiting")),
  );
  return (
    <AnswerBox asked={asked}>
      {({ story }) =>
        story ? <SessionStory story={story} /> : <Empty>That session is not on record at this point.</Empty>
      }
    </AnswerBox>
  );
}
