import { expect, onTestFinished, vi } from "vitest";
import { memoryStore } from "../../src/sdk/testing.js";
import { open } from "../support/ledgers.js";
import { scratchFolder } from "../support/scratch.js";

/** A handle on one ledger for each actor. */
export function team(actors, options = { store: memoryStore(), cwd: scratchFolder() }) {
  return Promise.all(actors.map((actor) => open({ ...options, actor })));
}

/** Moves the clock on, and leaves timers alone. */
export function passSeconds(seconds) {
  const then = Date.now() + seconds * 1000;
  vi.useFakeTimers({ toFake: ["Date"], now: then });
  onTestFinished(() => vi.useRealTimers());
}

export const ids = ({ tasks }) => tasks.map(({ id }) => id);
export const texts = ({ messages }) => messages.map(({ text }) => text);
export const refusal = (code, message = /./) => ({ code, message: expect.stringMatching(message) });
