// The page follows the system's theme, until the reader switches it.
const root = document.documentElement;

export function followSystemTheme(): void {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const follow = (): void => root.setAttribute("data-theme", dark.matches ? "dark" : "light");
  dark.addEventListener("change", follow);
  follow();
}

export function switchTheme(): void {
  root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
}
