// One connection to one channel. The bridge makes a new one after each loss.
/// <reference path="./irc-framework.d.ts" />

import { once } from "node:events";
import type { Client } from "irc-framework";
import { CairnError } from "../../../../projections/kernel/errors.js";
import { type Address, DEFAULT_NICK } from "./address.js";

export interface Connection {
  /** Aborts when it ends. The reason is a `CairnError`, which is `REMOTE_UNREACHABLE` if trying again may help. */
  readonly ended: AbortSignal;
  /** Resolves once the server has handled the line. */
  say(line: string): Promise<void>;
  close(): void;
}

/** A name that bundlers cannot follow, since `irc-framework` is optional. */
const LIBRARY = ["irc", "framework"].join("-");
const ANSWER_TIMEOUT_MS = 30_000;
/** The replies that the library has no name for, by which a server refuses a channel. */
const CHANNEL_REFUSALS = new Set(["403", "470", "476", "477", "479", "489", "520"]);

async function newClient(): Promise<Client> {
  const library = await import(LIBRARY).catch((cause) => {
    const hint = "Install it beside cairnlog: npm install irc-framework";
    throw new CairnError("REMOTE_UNREACHABLE", "A bridge needs the package irc-framework.", hint, cause);
  });
  return new library.default.Client();
}

/** Resolves once the channel is joined. `hear` gets what people say there. */
export async function connect(
  address: Address,
  hear: (nick: string, text: string) => void,
  stop: AbortSignal,
): Promise<Connection> {
  const { host, port, tls, channel, key, nick, account } = address;
  const client = await newClient();
  const ending = new AbortController();
  const answers = new EventTarget();

  function end(error: CairnError): void {
    if (ending.signal.aborted) return;
    ending.abort(error);
    client.connection.end("QUIT", true);
  }
  function lose(problem: string, hint = "Check the address, and that the server is running."): void {
    end(new CairnError("REMOTE_UNREACHABLE", `The connection to ${host}:${port} ended: ${problem}.`, hint));
  }
  function refuse(
    problem: string,
    hint = "Ask an operator of the channel, and start the bridge again.",
  ): void {
    end(new CairnError("NOT_ALLOWED", `${host} refused the bridge to ${channel}: ${problem}.`, hint));
  }
  const close = (): void => lose("it was stopped");
  const isOwn = (name: string): boolean => client.caseCompare(name, client.user.nick);

  async function answer(name: string): Promise<void> {
    const timer = setTimeout(() => lose("the server does not answer"), ANSWER_TIMEOUT_MS);
    try {
      await once(answers, name, { signal: ending.signal });
    } catch {
      throw ending.signal.reason;
    } finally {
      clearTimeout(timer);
    }
  }

  // A server without SASL registers the client all the same, so success is what is looked for.
  let maySpeak = account === undefined;
  const refuseAccount = (): void =>
    refuse(
      "signing in with SASL failed",
      "Check --account and CAIRN_IRC_PASSWORD, and that the server has SASL.",
    );
  client.on("loggedin", () => {
    maySpeak = true;
  });
  client.on("sasl failed", refuseAccount);
  client.on("registered", () => (maySpeak ? client.join(channel, key) : refuseAccount()));
  // The nick may be held by this bridge's last connection, which the server will drop.
  client.on("nick in use", () =>
    lose(`the nick ${nick} is in use`, "Stop the other bridge, or give --nick."),
  );
  client.on("nick invalid", () => refuse(`it does not accept the nick ${nick}`, "Give a shorter --nick."));
  client.on("irc error", ({ error, reason = error }) => (error === "irc" ? lose(reason) : refuse(reason)));
  client.on("unknown command", ({ command, params }) => {
    if (CHANNEL_REFUSALS.has(command)) refuse(params.at(-1) ?? command);
  });
  client.on("kick", ({ kicked }) => isOwn(kicked) && refuse("it was kicked"));
  client.on("socket close", (error) => {
    if (!error) lose("the server closed it");
    else if (/certificate/i.test(error.message))
      lose(error.message, "If the server has a private authority, name its file in NODE_EXTRA_CA_CERTS.");
    else lose(error.message || error.name);
  });
  client.on("join", (joined) => isOwn(joined.nick) && answers.dispatchEvent(new Event("join")));
  client.on("pong", ({ message }) => answers.dispatchEvent(new Event(message)));
  for (const kind of ["privmsg", "action"] as const) {
    client.on(kind, ({ nick: from, target, message, batch }) => {
      // Some servers replay a channel's history, in a batch, at every join.
      if (!from || isOwn(from) || batch || !client.caseCompare(target, channel)) return;
      hear(from, kind === "action" ? `* ${from} ${message}` : message);
    });
  }

  const identity = { nick, username: DEFAULT_NICK, gecos: "Cairn", version: "Cairn", account };
  client.connect({ host, port, tls, rejectUnauthorized: true, auto_reconnect: false, ...identity });
  stop.addEventListener("abort", close);
  if (stop.aborted) close();
  await answer("join").finally(() => stop.removeEventListener("abort", close));

  let lines = 0;
  return {
    ended: ending.signal,
    close,
    // A server handles commands in order, so its answer to a ping confirms the line before it.
    say: (line) => {
      const token = `line-${++lines}`;
      client.say(channel, line);
      client.ping(token);
      return answer(token);
    },
  };
}
