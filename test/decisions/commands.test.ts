import { expect, test } from "vitest";
import { covered } from "../../projections/guard/patterns.js";
import { targetsOf } from "../../projections/guard/targets.js";

const isCovered = (policy, line) =>
  covered(
    { effect: "block", paths: [], commands: [], ...policy },
    targetsOf({ files: [], commands: [line], intent: null }, (path) => [path]),
  ).length > 0;

/** For each pattern, the commands that it covers and those that it does not. */
const CASES = {
  "prisma migrate reset": [
    [
      ...[
        "pnpm exec",
        "pnpm dlx",
        "pnpm --filter api exec",
        "pnpm",
        "yarn",
        "yarn run",
        "yarn workspace api",
        "bunx",
        "bun x",
        "npm exec --",
        "npm -w api exec",
        "npx --package prisma",
        "dotenv -e .env.test --",
        "mise exec node@20 --",
        "sudo --user ci corepack pnpm exec",
      ].map((runner) => `${runner} prisma migrate reset`),
      "npx -y prisma@5 migrate reset --force",
      "npx -c 'prisma migrate reset'",
      "pnpm exec sh -c 'ls && prisma migrate reset'",
    ],
    [
      "prisma migrate dev --name reset",
      "pnpm add prisma migrate reset",
      "pnpm exec echo prisma migrate reset",
    ],
  ],
  "pnpm exec prisma db push": [["npx prisma db push"], ["pnpm exec prisma db pull"]],
  "alembic downgrade": [
    [
      "uv run --with x alembic downgrade -1",
      "poetry run alembic downgrade base",
      "python3 -m alembic downgrade base",
    ],
    ["uv add alembic downgrade"],
  ],
  "uv run *": [["uv run pytest"], ["pytest"]],
  "git push --force": [
    [
      "git push origin +main",
      "git push --force-with-lease=main:abc",
      "git push --mirror",
      "git push -uf",
      "git push -f --dry-run --no-dry-run",
      "git push -f -o --dry-run",
      "git submodule foreach git push -f",
      "git.exe push -f",
    ],
    [
      "git push -nf",
      "git push --force --dry-run",
      "git push --follow-tags",
      "git fetch -f origin push",
      "git push -o -f",
    ],
  ],
  "git push --force-with-lease": [["git push --force-with-lease"], ["git push --force"]],
  "git push --force*": [["git push --force-if-includes", "git push -f"], ["git push"]],
  "git push origin main": [
    ["git push origin HEAD:refs/heads/main", "git push origin +main"],
    ["git push origin main:dev"],
  ],
  "git push --delete": [["git push origin :old", "git push -d origin old"], ["git push origin a:b"]],
  "git branch -D": [
    ["git branch --delete --force old", "git branch -df old"],
    ["git branch -d old", "git branch -f old"],
  ],
  "git commit --no-verify": [
    ["git commit -anm x", "git commit --no-verif"],
    ["git commit -m -n", "git commit -mnote"],
  ],
  "git clean -f": [
    ["git clean -xdf", "git clean -f -e -n", "git clean -f -- --dry-run"],
    ["git clean -fd --dry-run", "git clean -nfd"],
  ],
  "git stash": [
    ["git stash", "git -C app -c a=b --no-pager stash pop"],
    ["git log --grep stash", "git --no-pager log stash", "git -C stash status", "git checkout stash"],
  ],
  "git stash drop": [["git stash drop -q"], ["git stash push -m drop", "git stash show drop"]],
  "rm -rf": [
    ["rm -Rf x", "rm x --recursive --force", "rm -rf x --dry-run"],
    ["rm -- -rf", "pnpm rm -rf x"],
  ],
  "rm -rf /": [["rm -rf a /"], ["rm -rf a"]],
  "npm publish": [
    ["npm --registry r publish", "npm publish --dry-run=false", "npm publish --dry-run false"],
    ["npm publish --dry-run", "npm view publish", "npm run publish"],
  ],
  "npm run deploy": [["npm run deploy --dry-run", "npm run-script deploy"], ["npm run build"]],
  "npm install -g": [["npm i --global x"], ["npm i x"]],
  "kubectl delete -n prod": [
    [
      "kubectl --namespace=prod delete pod x",
      "kubectl --as me delete pod x -nprod",
      "kubectl delete x -n prod --dry-run=none",
    ],
    [
      "kubectl delete pod x -n prod --dry-run=client",
      "kubectl -n prod get pod delete",
      "kubectl delete x -n dev",
    ],
  ],
  "kubectl delete": [
    ["kubectl exec x -- true; kubectl delete x -- --dry-run"],
    ["kubectl -n delete get pods"],
  ],
  "docker push": [["docker image push x", "docker compose push"], ["docker run x push"]],
  "docker compose down -v": [["docker compose -f a.yml down --volumes"], ["docker compose down"]],
  "terraform destroy": [
    ["terraform -chdir=x apply -destroy"],
    ["terraform plan -destroy", "terraform workspace new destroy"],
  ],
  "terraform apply -auto-approve": [["terraform apply --auto-approve"], ["terraform apply"]],
  "deploy --env prod": [["deploy --env=prod", "./deploy --env prod --dry-run"], ["deploy --env dev"]],
  "make deploy": [["make build deploy"], ["make -n deploy"]],
};

test.each(Object.entries(CASES))("the pattern %j", (pattern, [hits, misses]) => {
  const policy = { commands: [pattern] };
  expect(hits.filter((line) => !isCovered(policy, line))).toEqual([]);
  expect(misses.filter((line) => isCovered(policy, line))).toEqual([]);
});

test("a path is changed through a runner or a redirection, but not by a dry run", () => {
  const lines = ["uv run rm a.lock", "git rm -n x > a.lock", "git rm -n a.lock", "pnpm rm a.lock"];
  expect(lines.map((line) => isCovered({ paths: ["*.lock"] }, line))).toEqual([true, true, false, false]);
});

test("an allow policy covers no other spelling", () => {
  expect(isCovered({ effect: "allow", commands: ["git push --force-with-lease"] }, "git push -f")).toBe(
    false,
  );
});

test.each(["yarn ", "pnpm exec ", "-f ", "a "])("a long line of %j is read to its end", (unit) => {
  expect(
    isCovered({ commands: ["git push -f"] }, `git push ${unit.repeat(50_000)} -f; ${unit.repeat(50_000)}`),
  ).toBe(true);
});
