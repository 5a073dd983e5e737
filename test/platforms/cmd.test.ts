import { expect, test } from "vitest";
import { isSameInCmd } from "../../src/platform/windows.js";

test.each(["npm run build && npm test", 'jest -t "a (b); c" 2>&1 | tee log', "a || b", "a > out.txt"])(
  "without sh, cmd may run %j",
  (line) => expect(isSameInCmd(line)).toBe(true),
);

test.each(["a; b", "a & b", "a || b && c", "a\nb", "a 'x && b'", 'a "$B"', "a %B%", "a *.js", "! a", 'a "b'])(
  "cmd would misread %j",
  (line) => expect(isSameInCmd(line)).toBe(false),
);
