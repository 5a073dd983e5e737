import { expect, test } from "vitest";
import { likeGitignore, stemOf, within } from "../../projections/shared/paths.js";
import { enact, team } from "./support.js";

test.each([
  ["app/[id]/page.tsx", "app/[id]/page.tsx", "app/i/page.tsx"],
  ["app/[...slug]/**", "app/[...slug]/a/b.ts", "app/s/a.ts"],
  ["app/[[...all]]/", "app/[[...all]]/page.tsx", "app/a]/page.tsx"],
  ["pages/[id].tsx", "pages/[id].tsx", "pages/id.tsx"],
  ["app/\\[id]/page.tsx", "app/[id]/page.tsx", "app/i/page.tsx"],
  ["app/(shop)/@modal/[id]", "app/(shop)/@modal/[id]/page.tsx", "app/shop/@modal/[id]"],
  ["*.[ch]", "lib/a.h", "lib/a.o"],
  ["v[0-9]/api.ts", "v2/api.ts", "vx/api.ts"],
  ["[0-9]/api.ts", "2/api.ts", "x/api.ts"],
])("the policy pattern %s covers %s, and not %s", (pattern, covered, other) => {
  expect([covered, other].map(likeGitignore([pattern]))).toEqual([true, false]);
});

test("an exception for a route is one for that route alone", () => {
  expect(["app/[id]/a.ts", "app/i/a.ts"].map(likeGitignore(["*.ts", "!app/[id]/a.ts"]))).toEqual([
    false,
    true,
  ]);
});

test("a scope takes brackets as they are, and a pattern stands for its fixed folder", () => {
  expect(["app/[id]/a.ts", "app/i/a.ts", "App/[id]/a.ts"].map(within(["app/[id]"]))).toEqual([
    true,
    false,
    false,
  ]);
  expect(["app/[id]/*.ts", "src/a?.ts", "**/x"].map(stemOf)).toEqual(["app/[id]", "src", "."]);
});

test("a policy on a route blocks its edit, and the removal of its folder", async () => {
  const both = await team();
  await enact(both, "block", { paths: ["app/[id]/page.tsx"] });
  const verdictOn = async (action) => (await both.agent.guard(action)).verdict;
  expect(await verdictOn({ files: ["app/[id]/page.tsx"] })).toBe("block");
  expect(await verdictOn({ commands: ["rm -r 'app/[id]'"] })).toBe("block");
  expect(await verdictOn({ files: ["app/i/page.tsx"] })).toBe("allow");
});
