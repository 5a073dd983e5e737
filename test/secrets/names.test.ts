import { expect, test } from "vitest";
import { derivedName } from "../../projections/kernel/redaction/derived-name.js";

test.each(["npm-test", "npm-run-test:unit", "python3-m-pytest", "phase-2", ""])("%j stays", (slug) => {
  expect(derivedName(slug, "check")).toBe(slug);
});

test("other words give way to a digest, which never changes", () => {
  const slugs = ["refund-private-matter", "refund-private-matters", "fix-the-acme-invoice", "退款"];
  expect(slugs.map((slug) => derivedName(slug, "phase"))).toMatchInlineSnapshot(`
    [
      "phase-yi46l",
      "phase-3i9a2",
      "fix-jm0lp",
      "phase-hn46r",
    ]
  `);
});
