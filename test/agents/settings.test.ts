import { expect, test } from "vitest";
import { SECTIONS } from "../../src/workspace/config.js";
import { Project } from "../support/scratch.js";

test.each(SECTIONS)('doctor finds a broken "%s" in cairn.json', (section) => {
  const { ok, findings } = Project.repository({ "cairn.json": { [section]: 7 } }).json("doctor");
  expect(ok).toBe(false);
  expect(findings).toContainEqual(
    expect.objectContaining({ level: "problem", message: expect.stringContaining(`"${section}"`) }),
  );
});
