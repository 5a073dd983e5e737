// Carries messages between a room and a channel.

import { draft, type EventOf } from "../../../../projections/kernel/event.js";
import { bridges, channelLines, plainText, progressOf } from "../../../../projections/team/bridge.js";
import { BridgeAdvanced, MessageSent } from "../../../../projections/team/events.js";
import { ircActor, isFromIrc } from "../../../../projections/team/names.js";
import { Catalog } from "../../../engine/replay/catalog.js";
import { consume } from "../../../engine/replay/consume.js";
import type { Journal } from "../../../engine/replay/journal.js";
import type { Address } from "./address.js";
import { type Connection, connect } from "./connection.js";

export interface Relayed {
  /** How many messages went to the channel. */
  readonly sent: number;
  /** How many came from it. */
  readonly received: number;
}

export class Relay {
  readonly counts: { sent: number; received: number } = { sent: 0, received: 0 };
  readonly #journal: Journal;
  readonly #bridge: string;
  readonly #room: string;

  constructor(journal: Journal, bridge: string, room: string) {
    this.#journal = journal;
    this.#bridge = bridge;
    this.#room = room;
  }

  /** Returns once `stop` aborts and the line in hand is confirmed. Throws if the connection ends first. */
  async run(address: Address, stop: AbortSignal, onJoined: () => Promise<void>): Promise<void> {
    const failure = new AbortController();
    let recording = Promise.resolve();
    const hear = (nick: string, text: string): void => {
      recording = recording.then(() => this.#receive(nick, text)).catch((error) => failure.abort(error));
    };
    const connection = await connect(address, hear, stop);
    const signal = AbortSignal.any([stop, connection.ended, failure.signal]);
    try {
      await onJoined();
      await consume(
        this.#journal,
        new Catalog([MessageSent]),
        `cairn.bridge.${this.#bridge}`,
        (event) => this.#send(event as EventOf<typeof MessageSent>, connection, signal),
        { types: [MessageSent.type], signal },
      );
      signal.throwIfAborted();
    } catch (error) {
      if (error !== stop.reason) throw error;
    } finally {
      connection.close();
      await recording;
    }
  }

  async #receive(nick: string, said: string): Promise<void> {
    const text = plainText(said).trim();
    if (text === "") return;
    const message = draft(MessageSent, { to: null, room: this.#room, text }, { actor: ircActor(nick) });
    await this.#journal.append([message]);
    this.counts.received++;
  }

  /** A consumer gets a message again if it was cut short, so the progress within it is recorded too. */
  async #send(
    event: EventOf<typeof MessageSent>,
    connection: Connection,
    signal: AbortSignal,
  ): Promise<void> {
    const { id: message, actor, data } = event;
    if (event.erased || event.undecoded || data.room !== this.#room || data.to !== null || isFromIrc(actor))
      return;
    const bridge = this.#bridge;
    const progress = await this.#journal.query({ bridges }, (states) =>
      progressOf(states.bridges, bridge, message),
    );
    const lines = channelLines(actor, data.text);
    if (progress === null || progress.confirmed >= lines.length) return;

    const advance = (begun: number, confirmed: number): Promise<unknown> =>
      this.#journal.append([draft(BridgeAdvanced, { bridge, message, begun, confirmed })]);
    for (let line = progress.confirmed; line < lines.length; line++) {
      signal.throwIfAborted();
      await advance(line + 1, line);
      await connection.say(`${lines[line]}${line < progress.begun ? " (resent)" : ""}`);
      await advance(line + 1, line + 1);
    }
    this.counts.sent++;
  }
}
