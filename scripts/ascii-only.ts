import type { Plugin } from "rolldown";

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** V8 keeps ASCII source at a byte a character, and need not decode it. After a backslash an escape would change the meaning. */
export const asciiOnly: Plugin = {
  name: "ascii-only",
  generateBundle: (_, files) => {
    for (const file of Object.values(files))
      if (file.type === "chunk") file.code = file.code.replace(/(?<!\\)[\u0080-\uffff]/g, escaped);
  },
};
