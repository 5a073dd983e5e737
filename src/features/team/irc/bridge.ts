import { setTimeout } from "node:timers/promises";
import { toCairnError } from "../../../../projections/kernel/errors.js";
import { draft } from "../../../../projections/kernel/event.js";
import { counted, oneLine } from "../../../../projections/kernel/text.js";
import { bridges, isOpened } from "../../../../projections/team/bridge.js";
import { BridgeOpened } from "../../../../projections/team/events.js";
import { requireName } from "../../../../projections/team/names.js";
import { sha256Hex } from "../../../engine/log/digest.js";
import { attempt, CurrentCall, CurrentLedger, type OpGen } from "../../../operation/context.js";
import { optionalText, text } from "../../../operation/fields.js";
import { defineOperation } from "../../../operation/operation.js";
import { addressFrom, DEFAULT_NICK } from "./address.js";
import { Relay, type Relayed } from "./relay.js";

const FIRST_PAUSE_SECONDS = 1;
const MAX_PAUSE_SECONDS = 60;

export const bridge = defineOperation({
  name: "message bridge",
  description: "Join a room to an IRC channel, until stopped",
  example: "cairn message bridge build ircs://irc.example.org/build",
  input: {
    room: text("the room's name"),
    url: text("the channel, as ircs://HOST/CHANNEL, or irc:// for no TLS"),
    nick: optionalText(`the bridge's nick (default: ${DEFAULT_NICK})`),
    account: optionalText("sign in to this account with SASL, with the password in CAIRN_IRC_PASSWORD"),
  },
  cli: { positional: ["room", "url"], runsUntilStopped: true },
  *run(input): OpGen<Relayed> {
    const room = requireName(input.room, "room");
    const address = addressFrom(input, process.env);
    const channel = `${address.channel} on ${address.host}`;
    const id = sha256Hex(`${room} ${channel.toLowerCase()}`).slice(0, 16);
    const { journal } = yield* CurrentLedger;
    const call = yield* CurrentCall;
    const say = (line: string): unknown => call.onOutput?.(Buffer.from(`${oneLine(line)}\n`), "stdout");

    return yield* attempt(async (interruption) => {
      const stop = AbortSignal.any([interruption, journal.closing, ...(call.signal ? [call.signal] : [])]);
      const relay = new Relay(journal, id, room);
      /** Null until the channel is first joined, so that a wrong address is an error and not an endless wait. */
      let pause: number | null = null;
      const onJoined = async (): Promise<void> => {
        await journal.transact({ bridges }, (states) =>
          isOpened(states.bridges, id) ? [] : [draft(BridgeOpened, { bridge: id, room, channel })],
        );
        pause = FIRST_PAUSE_SECONDS;
        say(`Bridging #${room} to ${channel}.`);
      };
      const recover = async (thrown: unknown): Promise<void> => {
        const { code, message } = toCairnError(thrown);
        if (code === "REMOTE_UNREACHABLE" && stop.aborted) return;
        if (code !== "REMOTE_UNREACHABLE" || pause === null) throw thrown;
        say(`${message} Trying again in ${counted(pause, "second")}.`);
        await setTimeout(pause * 1000, null, { signal: stop }).catch(() => null);
        pause = Math.min(2 * pause, MAX_PAUSE_SECONDS);
      };

      await journal.requireWritable("work");
      const release = journal.hold();
      try {
        while (!stop.aborted) await relay.run(address, stop, onJoined).catch(recover);
      } finally {
        release();
      }
      return relay.counts;
    });
  },
  text: ({ sent, received }) =>
    `Stopped after ${counted(sent, "message")} to the channel and ${received} from it.`,
});
