// These shapes are stored, and never change.
// `graph` is a hash of the folder that was scanned, so each worktree has graphs of its own. Names from code are
// redacted as they are extracted: the log's own redaction would take the route `/home/feed` for a home folder.
import * as Schema from "effect/Schema";
import { counted } from "../kernel/text.js";
import { builtInEvent } from "../shared/built-in.js";
import { Text } from "../shared/schema.js";
import { Flow, Severity, StoredEdge, StoredNode } from "./model.js";
import { firstSentences, sentencesOf } from "./sentences.js";

/** A difference in one file. A file's part of the graph is gone once it has no node and no problem. */
export const GraphChanged = builtInEvent("graph.changed", {
  log: "activity",
  redact: false,
  facts: { graph: Text },
  words: {
    file: Text,
    added: Schema.Array(StoredNode),
    altered: Schema.Array(StoredNode),
    removed: Schema.Array(Schema.String),
    /** New edges, and those that have moved to another line. */
    linked: Schema.Array(StoredEdge),
    unlinked: Schema.Array(StoredEdge),
    problem: Schema.NullOr(Text),
  },
  // Without the earlier state, an edge that is new cannot be told from one that moved.
  describe: ({ file, added, removed, unlinked, problem }) =>
    `${file}: ${problem ?? (firstSentences(sentencesOf([{ added, removed, unlinked }]), 2) || "Its code changed.")}`,
});

/** Replaces the ways in which a node's input reaches a sink from one file. */
export const FlowsChanged = builtInEvent("_graph.flows_changed", {
  log: "activity",
  redact: false,
  facts: { graph: Text },
  words: { file: Text, node: Text, flows: Schema.Array(Flow) },
  describe: ({ node, flows }) =>
    `The input of ${node} reaches ${flows.map(({ sink }) => sink).join(", ") || "no sink"}`,
});

/** The recorded graph matches the sources with this fingerprint. */
export const GraphScanned = builtInEvent("graph.scanned", {
  log: "activity",
  facts: { graph: Text, fingerprint: Text, files: Schema.Int, problems: Schema.Int },
  words: {},
  describe: ({ files, problems }) =>
    `Read ${counted(files, "file")}${problems === 0 ? "" : `, of which ${problems} did not parse`}`,
});

/** Sets the folder that this worktree's graph commands are about. */
export const GraphChosen = builtInEvent("graph.chosen", {
  facts: { worktree: Text, graph: Text },
  words: { folder: Text },
  describe: ({ folder }) => `The code graph is of ${folder === "." ? "the whole tree" : folder}`,
});

export const FindingEvidence = Schema.Struct({ file: Schema.String, line: Schema.Int, note: Schema.String });
export type FindingEvidence = typeof FindingEvidence.Type;

/** A rule found something. It is recorded again if its severity or its message changes. */
export const FindingOpened = builtInEvent("finding.opened", {
  redact: false,
  facts: { graph: Text, severity: Severity },
  words: {
    finding: Text,
    rule: Text,
    subject: Text,
    message: Text,
    repair: Text,
    evidence: Schema.Array(FindingEvidence),
  },
  describe: ({ finding, severity, message }) => `${finding} (${severity}): ${message}`,
});

/** `waived` means that the settings no longer apply the rule. */
export const FindingClosing = Schema.Literals(["repaired", "removed", "waived"]);
export type FindingClosing = typeof FindingClosing.Type;

/** A scan no longer has a finding. */
export const FindingClosed = builtInEvent("finding.closed", {
  facts: { graph: Text, closing: FindingClosing },
  words: { finding: Text },
  describe: ({ finding, closing }) => `${finding} ${closing}`,
});

/** Applies in every worktree, and again if the finding reopens. */
export const FindingDismissed = builtInEvent("finding.dismissed", {
  facts: {},
  words: { finding: Text, reason: Text },
  describe: ({ finding, reason }) => `${finding}: ${reason}`,
});

/** A dismissal was withdrawn. */
export const FindingRestored = builtInEvent("finding.restored", {
  facts: { dismissal: Text },
  words: {},
  describe: ({ dismissal }) => `Dismissal ${dismissal} is withdrawn`,
});
