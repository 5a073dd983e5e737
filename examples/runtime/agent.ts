// An agent runtime that keeps all of its state in Cairn, so that it can be killed at any moment.
// In your own program, import these from "cairnlog".
import type { Ledger, Stepper, Turn } from "../../src/sdk/index.js";

export type Reply =
  | { readonly tool: string; readonly argument: string }
  | { readonly answer: string; readonly isGoalMet?: boolean };

/** The two things that a replay must never call. */
export interface World {
  model(transcript: readonly string[]): Promise<Reply>;
  tool(name: string, argument: string): Promise<string>;
}

/** Everything that comes from outside goes through a step, so a retry and a replay take the same path. */
export async function runTurn(
  run: Stepper,
  world: World,
  turn: Turn,
): Promise<Extract<Reply, { answer: string }>> {
  const transcript = [`user: ${turn.prompt}`];
  for (let cycle = 1; ; cycle++) {
    const key = `${turn.number}/${cycle}`;
    const { messages } = await run.turn.boundary({ key: `${key}/steering` });
    transcript.push(...messages.map(({ text }) => `steering: ${text}`));

    // Asking a model twice costs money and breaks nothing. Running a tool twice could.
    const reply = await run.step(`${key}/model`, () => world.model(transcript), {
      input: transcript,
      idempotent: true,
    });
    if ("answer" in reply) return reply;
    const output = await run.step(`${key}/tool`, () => world.tool(reply.tool, reply.argument), {
      input: reply,
    });
    transcript.push(`tool: ${output}`);
  }
}

/** Carries a session on from wherever it stopped, until there is nothing to do. */
export async function runSession(ledger: Ledger, id: string, world: World): Promise<void> {
  const session = await ledger.session.resume({ id });
  let answers = (session.state as string[] | undefined) ?? [];
  const interrupted = session.turn?.status === "interrupted" ? await ledger.turn.retry() : null;
  // Resuming holds queued turns back so that a person can look at them first. This runtime just goes on.
  await ledger.queue.resume();

  for (
    let turn = interrupted ?? (await ledger.turn.next()).turn;
    turn;
    turn = (await ledger.turn.next()).turn
  ) {
    console.log(`Turn ${turn.number}, attempt ${turn.attempt}, from the ${turn.source}: ${turn.prompt}`);
    try {
      const { answer, isGoalMet } = await runTurn(ledger, world, turn);
      answers = answers.toSpliced(turn.number - 1, 1, answer);
      await ledger.checkpoint.save({ state: answers, summary: answer });
      if (isGoalMet) await ledger.goal.complete();
      await ledger.turn.end({ output: answer });
    } catch (error) {
      await ledger.turn.end({ outcome: "failed", reason: String(error) });
      throw error;
    }
  }
}
