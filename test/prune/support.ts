import { createHash } from "node:crypto";
import { vi } from "vitest";
import { AgentPrompted } from "../../projections/activity/events.js";
import { draft } from "../../projections/kernel/event.js";
import { openJournal } from "../../src/engine/open.js";
import { collect } from "../support/ledgers.js";
import { Member } from "../support/members.js";
import { Project } from "../support/scratch.js";

export const OUTPUT = (word) => `${word} passed\n`.repeat(2000);
export const hashOf = (text) => createHash("sha256").update(text).digest("hex");

/** A clone whose check prints what `word.txt` holds. With a `url`, its ledger is in PostgreSQL. */
export class Worker extends Member {
  constructor(readonly options = {}) {
    super(
      Project.repository({
        "word.txt": "first",
        "check.cjs": `process.stdout.write((require("fs").readFileSync("word.txt", "utf8") + " passed\\n").repeat(2000));`,
        "cairn.json": { checks: { test: ["node", "check.cjs"] } },
      }),
    );
  }

  use(action, options = {}) {
    const { url, ledger, ...rest } = this.options;
    vi.stubEnv("CAIRN_URL", url);
    vi.stubEnv("CAIRN_LEDGER", ledger);
    return super.use(action, { ...rest, ...options });
  }

  check(word) {
    this.project.write({ "word.txt": word });
    return this.use(async (ledger) => (await ledger.check({ name: "test" })).id);
  }

  /** Records as a hook does. */
  prompt(session, text) {
    return this.use(async () => {
      const { journal } = openJournal({ cwd: this.project.root });
      const data = { agent: "claude", worktree: "w", sighting: null, text };
      const { events } = await journal.append([draft(AgentPrompted, data, { session })]);
      await journal.close();
      return events[0].id;
    });
  }

  prune = (input = {}) => this.use((ledger) => ledger.prune({ yes: true, ...input }));
  verify = (input = {}) => this.use((ledger) => ledger.verify(input));
  output = (name) => this.use(async (ledger) => (await ledger.output({ name })).text);
  prompts = () =>
    this.use(async (ledger) =>
      (await collect(ledger.read({ types: ["agent.prompted"] }))).map(({ data }) => data.text),
    );

  /** A receipt of each of these words, of which the newest eight can still decide a verdict. */
  async checkAll(words) {
    const ids = [];
    for (const word of words) ids.push(await this.check(word));
    return ids;
  }
}

export const TEN = Array.from({ length: 10 }, (_, index) => `word${index}`);

export function oneTurn(worker, session, { ends = true } = {}) {
  return worker.use(
    async (ledger) => {
      await ledger.turn.start({ prompt: `for ${session}` });
      await ledger.step("big", () => session.repeat(70_000));
      if (ends) await ledger.turn.end();
    },
    { session },
  );
}
