// Gives every route its full path, and the middleware that runs before it.
import { posix } from "node:path";
import { append, distinct } from "../../../../../projections/kernel/lists.js";
import type {
  Autoload,
  Facts,
  FoundNode,
  Guard,
  Layout,
  Mount,
  Plugin,
  Route,
  RouteSelector,
} from "../facts.js";
import { Settings, withoutHoles } from "./settings.js";

/** One chain of mounts from the application's root to a router. */
interface MountPath {
  readonly prefix: string;
  /** Each with its full path. */
  readonly guards: readonly Guard[];
}

const MAX_MOUNT_PATHS = 64;

export function endpointsOf(byFile: ReadonlyMap<string, Facts>): FoundNode[] {
  const all = [...byFile.values()];
  const settings = new Settings(all.flatMap((facts) => facts.settings));
  const plugins = all.flatMap((facts) => facts.plugins);
  const mounts = [...byFile].flatMap(([file, facts]) =>
    [...facts.mounts, ...facts.autoloads.flatMap((autoload) => loadedBy(autoload, plugins))].map((mount) => ({
      ...mount,
      prefix: settings.prefix(mount.prefix, file),
    })),
  );
  const guards = all
    .flatMap((facts) => facts.guards)
    .map((guard) => ({ ...guard, path: settings.prefix(guard.path, guard.file) }));
  const routers = new Routers(mounts, guards);
  const layouts = all.flatMap((facts) => facts.layouts);
  const sections = new Map(all.flatMap((facts) => facts.sections));
  return all
    .flatMap((facts) => facts.routes)
    .flatMap((route) => {
      const { router, method, version, controller = "", path: template, ...behaviour } = route;
      const own = settings.filled(template, route.file);
      // Skip a path that is just one unknown setting.
      if (/^\/*\0+$/.test(own)) return [];
      const local = { ...route, path: (sections.get(controller) ?? "") + withoutHoles(own) };
      const isSelected = (selector: RouteSelector): boolean => selects(selector, local);
      const path = laidOut(
        local,
        Object.assign({}, ...layouts.filter((layout) => layout.router === router)),
        settings,
      );
      return routers.pathsTo(router).map(({ prefix, guards }): FoundNode => {
        // Only a tRPC router with no known adapter has a path without a leading slash.
        const url = normalised((prefix + path).replace(/^(?!\/)/, "/trpc/"));
        const before = guards.filter(
          (guard) =>
            `${url}/`.startsWith(guard.path) &&
            [undefined, "ALL", method].includes(guard.method) &&
            (guard.only?.some(isSelected) ?? true) &&
            !guard.except?.some(isSelected) &&
            (guard.parameter === undefined
              ? guard.only !== undefined ||
                !(guard.file === route.file && guard.router === router && guard.line > route.line)
              : `${url}/`.includes(`/:${guard.parameter}/`)),
        );
        const guardLinks = before.flatMap(({ links }) =>
          links.map((link) => ({ ...link, line: route.line })),
        );
        return {
          ...behaviour,
          id: `endpoint:${method}:${url}`,
          links: [...route.links, ...guardLinks],
          flows: [
            ...(route.flows ?? []),
            ...before.flatMap(({ parameter, flows = [] }) => (parameter ? flows : [])),
          ],
          traits: [...route.traits, ...before.flatMap(({ traits }) => traits)],
        };
      });
    });
}

/** One spelling for every framework's: `:name` for a parameter, and no doubled or final slash. */
function normalised(path: string): string {
  const segments = path
    .replace(/(:\w+)(?:\((?:[^()]|\([^()]*\))*\)|\{(?:[^{}]|\{[^{}]*\})*\})?[?*+]?/g, "$1")
    .replace(/\{(\/?)\*\w*\}|(?<=\/)\*\w+/g, "$1*")
    .replace(/\{(\w+)[?*]?\}/g, ":$1")
    .replace(/[{}]/g, "")
    .split("/");
  return `/${segments.filter(Boolean).join("/")}`;
}

function covers(pattern: string, path: string): boolean {
  const [start = "", rest] = normalised(pattern.replace("(.*)", "*")).split("*");
  return rest === undefined ? start === normalised(path) : normalised(path).startsWith(start);
}

function selects(selector: RouteSelector, { controller, method, path }: Route): boolean {
  if ("controller" in selector) return selector.controller === controller;
  const segments = normalised(path).split("/");
  // A parameter stands for any segment, whatever the route calls it.
  const filled = selector.path
    .split("/")
    .filter(Boolean)
    .map((segment, index) => (segment.startsWith(":") ? (segments[index + 1] ?? segment) : segment));
  return ["ALL", method].includes(selector.method) && covers(`/${filled.join("/")}`, path);
}

function laidOut({ path, version, file }: Route, layout: Partial<Layout>, settings: Settings): string {
  const { prefix = "", unprefixed = [], versionPrefix, defaultVersion } = layout;
  if (layout.router === undefined) return path;
  const number = version === undefined ? defaultVersion : version;
  const isPrefixed = !unprefixed.some((other) => covers(other, path));
  const parts = [
    isPrefixed ? prefix : "",
    versionPrefix !== undefined && number ? versionPrefix + number : "",
  ];
  return `/${parts.map((part) => settings.prefix(part, file)).join("/")}/${path}`;
}

/** Fastify's autoloader turns each folder into a prefix, and ignores file names. */
function loadedBy(
  { parent, prefix, folder, prefixesByFolder }: Autoload,
  plugins: readonly Plugin[],
): Mount[] {
  return plugins
    .filter(({ file }) => file.startsWith(`${folder.replace(/\/$/, "")}/`))
    .map(({ file, router, prefix: own, isShared, isPrefixed }) => {
      const folders = prefixesByFolder
        ? posix.relative(folder, posix.dirname(file)).replace(/(?<=^|\/)_/g, ":")
        : "";
      const isHook = /(?:^|\/)[_.]?auto_?hooks?\.\w+$/i.test(file);
      return {
        parent,
        child: router,
        prefix: isPrefixed ? `${prefix}/${folders}/${own ?? ""}` : "",
        isShared: isShared || isHook,
      };
    });
}

/** A router that a factory made has a longer id outside the factory than inside it. */
function isSame(one: string, other: string): boolean {
  return one.startsWith(other) || other.startsWith(one);
}

function makerOf(router: string): string {
  return router.slice(0, router.indexOf(";") + 1);
}

class Routers {
  readonly #mounts = new Map<string, Mount[]>();
  readonly #guards = new Map<string, Guard[]>();
  readonly #paths = new Map<string, MountPath[]>();

  constructor(mounts: readonly Mount[], guards: readonly Guard[]) {
    for (const mount of mounts) append(this.#mounts, makerOf(mount.child), mount);
    for (const guard of guards.filter(({ router }) => router !== "")) {
      const lifted = this.#mountsOf(guard.router).filter(({ isShared }) => isShared);
      const copies = lifted.map(({ parent, prefix }) => ({ ...guard, router: parent, path: prefix }));
      for (const one of [guard, ...copies]) append(this.#guards, makerOf(one.router), one);
    }
  }

  pathsTo(router: string): MountPath[] {
    const known = this.#paths.get(router);
    if (known !== undefined) return known;
    // Routers may be mounted in a circle.
    this.#paths.set(router, []);
    const above = this.#mountsOf(router).flatMap(({ parent, prefix }) =>
      this.pathsTo(parent).map((path) => ({ ...path, prefix: path.prefix + prefix })),
    );
    const own = (this.#guards.get(makerOf(router)) ?? []).filter((guard) => isSame(guard.router, router));
    const ways =
      above.length > 0
        ? [...new Map(above.map((way) => [way.prefix, way])).values()]
        : [{ prefix: "", guards: [] }];
    const paths = ways.slice(0, MAX_MOUNT_PATHS).map(({ prefix, guards }) => ({
      prefix,
      guards: distinct([
        ...guards,
        ...own.map((guard) => ({
          ...guard,
          path: `${normalised(`${prefix}/${guard.path.replace("*", "")}`)}/`.replace("//", "/"),
        })),
      ]),
    }));
    this.#paths.set(router, paths);
    return paths;
  }

  #mountsOf(router: string): Mount[] {
    return (this.#mounts.get(makerOf(router)) ?? []).filter(({ child }) => isSame(child, router));
  }
}
