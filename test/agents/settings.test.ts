import { expect, test } from "vitest";
import { FEATURES } from "../../src/features.js";
import { parseConfig } from "../../src/platform/config.js";
import { Project } from "../support/scratch.js";

test.each(FEATURES.flatMap(({ settings = {} }) => Object.keys(settings)))(
  'doctor finds a broken "%s" in cairn.json',
  (section) => {
    const { ok, findings } = Project.repository({ "cairn.json": { [section]: 7 } }).json("doctor");
    expect(ok).toBe(false);
    expect(findings).toContainEqual(
      expect.objectContaining({ level: "problem", message: expect.stringContaining(`"${section}"`) }),
    );
  },
);

test.each([
  ['{"checks": {"test": "a"},\n"checks": {}}', /"checks" twice, at line 2/],
  ["```json\n{}\n```", /code fence/],
  ["{“checks”: {}}", /straight double quotes/],
  ['{"checks":\u00a0{}}', /no-break space/],
  ['{"checks": {"test": "C:\\Users\\me\\test.cmd"}}', /backslash twice/],
  ["\n", /it is empty/],
])("a cairn.json of %j is refused with its cause", (text, cause) => {
  const refusal = () => {
    try {
      return parseConfig(text);
    } catch ({ code, message, hint }) {
      return `${code} ${message} ${hint}`;
    }
  };
  expect(refusal()).toMatch(new RegExp(`^INVALID_CONFIG.*${cause.source}`));
});
