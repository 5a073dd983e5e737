export type PageQuery = Readonly<Record<string, string | number | undefined>>;

export const TOKEN: string = new URLSearchParams(location.search).get("token") ?? "";

export function requestFor(name: string, query: PageQuery): string {
  const given = Object.entries(query).flatMap(([key, value]) =>
    value === undefined || value === "" ? [] : [[key, `${value}`]],
  );
  return `/api/${name}?${new URLSearchParams([...given, ["token", TOKEN]])}`;
}
