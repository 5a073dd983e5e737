import * as Effect from "effect/Effect";
import type { NamedCheck } from "../../../projections/evidence/checks.js";
import { ChecksSetting, namedChecks, withRedactedCommands } from "../../../projections/evidence/checks.js";
import { counted } from "../../../projections/kernel/text.js";
import { type Op, setting, withJournal } from "../../operation/context.js";
import { about, type Diagnostic, fine, type Remark, warning } from "../../operation/diagnostics.js";
import { defineSetting, type Setting } from "../../platform/setting.js";
import type { Workspace } from "../../platform/workspace.js";

export const checksSetting: Setting<NamedCheck[]> = defineSetting("checks", {
  schema: ChecksSetting,
  example: '{"test": "npm test", "lint": {"command": "npm run lint", "required": false}}',
  resolve: (given = {}) => namedChecks(given),
});

/** With their commands redacted, so that they can be compared with receipts. */
export function comparableChecks(here: Workspace): Op<NamedCheck[]> {
  return withJournal(async ({ author }) =>
    withRedactedCommands(await here.setting(checksSetting), author.surroundings),
  );
}

export function examine(): Op<Diagnostic[]> {
  const fix = 'Write a cairn.json such as {"checks": {"test": "npm test"}}.';
  const remark = ({ length }: readonly NamedCheck[]): Remark[] => [
    length > 0
      ? fine(`cairn.json names ${counted(length, "check")}.`)
      : warning("No check is named, so an agent can run none through MCP.", fix),
  ];
  return about("config", Effect.map(setting(checksSetting), remark));
}
