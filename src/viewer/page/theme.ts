// The page follows the system's theme, unless the reader has chosen one.
const dark = matchMedia("(prefers-color-scheme: dark)");

export function setTheme(chosen: string | undefined): void {
  const apply = (): void =>
    document.documentElement.setAttribute("data-theme", chosen ?? (dark.matches ? "dark" : "light"));
  dark.onchange = apply;
  apply();
}

export function otherTheme(): string {
  return document.documentElement.dataset.theme === "dark" ? "light" : "dark";
}
