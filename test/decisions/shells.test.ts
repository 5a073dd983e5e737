import { posix } from "node:path";
import { expect, test } from "vitest";
import { covered } from "../../projections/guard/patterns.js";
import { targetsOf } from "../../projections/guard/targets.js";

const locate = (path, folders) => [posix.join(...(folders ?? []), path)];
const isCovered = (policy, line) =>
  covered(
    { effect: "block", paths: [], commands: [], ...policy },
    targetsOf({ files: [], commands: [line], intent: null }, locate),
  ).length > 0;

test.each([
  String.raw`rm lib\a.ts`,
  String.raw`del lib\a.ts`,
  String.raw`DEL /F /Q ".\LIB\A.TS"`,
  String.raw`erase other.ts,lib\a.ts`,
  "rd /s /q lib\\",
  "rmdir /S/Q LIB",
  String.raw`if exist lib\a.ts del lib\a.ts`,
  `cd /d lib && del a.ts`,
  String.raw`cmd /c "del lib\a.ts"`,
  String.raw`cmd.exe //c del lib\\a.ts`,
  String.raw`Remove-Item -Path lib\a.ts -ErrorAction SilentlyContinue`,
  'Remove-Item -Recurse -Force ".\\lib\\"; echo done',
  String.raw`ri -LiteralPath:'lib\a.ts'`,
  String.raw`Remove-Item lib\*`,
  "Remove-Item `\r\n  lib/a.ts",
  String.raw`if (Test-Path lib\a.ts) { Remove-Item lib\a.ts }`,
  `Set-Location lib; Set-Content a.ts 'new'`,
  String.raw`Set-Content -Value x -Path lib\a.ts`,
  String.raw`'x' | Out-File -Encoding utf8 lib\a.ts`,
  "New-Item -ItemType File -Path lib -Name a.ts -Force",
  String.raw`Copy-Item -Destination lib\a.ts -Path b.ts`,
  String.raw`copy /y other\a.ts lib`,
  String.raw`Rename-Item lib\a.ts -NewName b.ts`,
  `powershell.exe -NoProfile -Command "cd lib; rm -Force a.ts"`,
  String.raw`echo x > lib\a.ts`,
  String.raw`git.exe rm lib\a.ts`,
  String.raw`@del/q lib\a.ts`,
  String.raw`try{Remove-Item lib\a.ts}catch{}`,
  String.raw`$null = Remove-Item lib\a.ts`,
  String.raw`rm lib\*.ts`,
])("a policy on lib/a.ts covers %j", (line) => {
  expect(isCovered({ paths: ["lib/a.ts"] }, line)).toBe(true);
});

test.each([
  String.raw`type lib\a.ts`,
  String.raw`Get-Content lib\a.ts | Set-Content b.ts`,
  String.raw`Set-Content notes.txt lib\a.ts`,
  String.raw`Copy-Item lib\a.ts b.ts`,
  String.raw`copy lib\a.ts b.ts /y`,
  String.raw`Remove-Item lib\a.ts -WhatIf`,
  `Remove-Item build -Recurse -Exclude lib`,
  String.raw`del /q lib\b.ts`,
  String.raw`echo "del lib\a.ts"`,
  String.raw`find build -name x -exec rm {} \;`,
  String.raw`rm lib\ copy.ts`,
  "md build && rm -rf \\\n  build",
])("and not %j", (line) => {
  expect(isCovered({ paths: ["lib/a.ts"] }, line)).toBe(false);
});

test.each([
  ["rm -rf", "Remove-Item build -Recurse -Force", "Remove-Item build"],
  ["rm -rf", "rd /s /q build", "del /q build"],
  ["Remove-Item -Recurse", "ri -r build", "ri build"],
  ["git push --force", String.raw`C:\Git\cmd\GIT.EXE push -f`, String.raw`C:\Git\cmd\git.exe push`],
  ["npm publish", 'pwsh -c "npm.cmd publish"', 'pwsh -c "npm.cmd pack"'],
])("a policy on %s covers %s, and not %s", (pattern, line, other) => {
  expect([line, other].map((typed) => isCovered({ commands: [pattern] }, typed))).toEqual([true, false]);
});

test("a pattern that was stored with backslashes matches, and an escape stays one", () => {
  expect(isCovered({ paths: [String.raw`.\lib\a.ts`] }, "rm lib/a.ts")).toBe(true);
  expect(["rm 'a*'", "touch ab"].map((line) => isCovered({ paths: [String.raw`a\*`] }, line))).toEqual([
    true,
    false,
  ]);
});
