// `trial.ts FACE PLAY ROUNDS DIR… SEED` plays in each repository, and prints every case's times for each.
import { basename, dirname } from "node:path";
import { openLedger } from "../../dist/lib/index.js";
import { DAY, type Day } from "./day.ts";
import { FACES, type Input, isTool } from "./faces.ts";
import { RARE } from "./rare.ts";
import { Words } from "./words.ts";

export type Times = Record<string, number[]>;

const [face, play, rounds, ...folders] = process.argv.slice(2, -1);
let turn: Promise<unknown> = Promise.resolve();

/** The repositories take turns at each call, so that a slow spell of the machine falls on all of them. */
function inTurn<Result>(cwd: string, action: () => Promise<Result>): Promise<Result> {
  const result = turn.then(() => {
    // In PostgreSQL, each has a ledger of its own.
    if (process.env.CAIRN_URL) process.env.CAIRN_LEDGER = basename(dirname(cwd));
    return action();
  });
  turn = result.catch(() => {});
  return result;
}

async function timesIn(cwd: string): Promise<Times> {
  const [own, cli] = [await inTurn(cwd, () => FACES[face](cwd)), await FACES.CLI(cwd)];
  const times: Times = {};
  const call = (label: string, input: Input = {}, isTimed = true): Promise<unknown> =>
    inTurn(cwd, async () => {
      const name = label.replace(/(?: --|,).*/, "");
      if (face === "MCP" && !isTool(name)) return play === "day" ? cli.call(name, input) : null;
      const began = performance.now();
      const answer = await own.call(name, input).catch((cause) => {
        throw new Error(`${label} failed through the ${face} in ${cwd}`, { cause });
      });
      if (isTimed) times[label] = [...(times[label] ?? []), performance.now() - began];
      return answer;
    });
  // No two trials may say the same, since much that is said twice is recorded once.
  const words = new Words(Number(process.argv.at(-1)) + process.pid);
  const day: Day = {
    act: call,
    untimed: (name, input) => call(name, input, false),
    open: () => inTurn(cwd, () => openLedger({ cwd })),
    words,
    cwd,
  };
  try {
    for (let round = 0; round < Number(rounds); round++)
      for (const part of play === "day" ? DAY : [RARE[play]]) await part(day);
  } finally {
    await own.close();
  }
  return times;
}

console.log(JSON.stringify(await Promise.all(folders.map(timesIn))));
