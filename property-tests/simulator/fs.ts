// The simulated disk behind the interface of `node:fs`, with as much of it as the store uses.
import { File, Folder } from "./disk.js";
import { Killed, world } from "./world.js";

function fail(code: string): never {
  throw Object.assign(new Error(code), { code });
}

const namesOf = (path: string) => path.split("/").filter(Boolean);

export function entryAt(path: string) {
  let entry = world.root;
  for (let from = 1; from < path.length && entry !== undefined; ) {
    const to = path.indexOf("/", from) + 1 || path.length + 1;
    entry = entry instanceof Folder ? entry.seen.get(path.slice(from, to - 1)) : undefined;
    from = to;
  }
  return entry;
}

function parentOf(path: string) {
  const cut = path.lastIndexOf("/");
  return { folder: entryAt(path.slice(0, cut)) ?? fail("ENOENT"), name: path.slice(cut + 1) };
}

const systemCall =
  (action) =>
  (...args) => {
    world.systemCall();
    return action(...args);
  };

const statsOf = (entry) => ({
  ino: entry.ino,
  birthtimeNs: 0,
  size: entry.seen.length,
  isDirectory: () => entry instanceof Folder,
});

export const existsSync = systemCall((path) => entryAt(path) !== undefined);
export const fstatSync = systemCall(({ entry }) => statsOf(entry));
export const readdirSync = systemCall((path) => [...(entryAt(path) ?? fail("ENOENT")).seen.keys()]);
export const readFileSync = systemCall((path, encoding) => {
  const bytes = Buffer.from((entryAt(path) ?? fail("ENOENT")).seen);
  return encoding === undefined ? bytes : bytes.toString();
});

export const statSync = systemCall((path, options) => {
  const entry = entryAt(path);
  if (entry === undefined && options?.throwIfNoEntry !== false) fail("ENOENT");
  return entry && statsOf(entry);
});

export const lstatSync = statSync;

export const mkdirSync = systemCall((path) => {
  if (entryAt(path) !== undefined) return undefined;
  let folder = world.root;
  for (const name of namesOf(path)) {
    if (!folder.seen.has(name)) folder.seen.set(name, new Folder());
    folder = folder.seen.get(name);
  }
  return path;
});

export const openSync = systemCall((path, flags) => {
  if (entryAt(path) === undefined && flags !== "r" && flags !== "r+") {
    if (world.strikes("diskFull")) fail("ENOSPC");
    const { folder, name } = parentOf(path);
    folder.seen.set(name, new File());
  }
  const entry = entryAt(path) ?? fail("ENOENT");
  return { entry, appends: flags === "a", failures: entry.failures };
});

export const closeSync = () => {};

export const readSync = systemCall(({ entry }, into, at, length, offset) =>
  offset < entry.seen.length ? entry.seen.copy(into, at, offset, offset + length) : 0,
);

export const writeSync = systemCall(({ entry, appends }, content, ...places) => {
  const bytes = Buffer.from(content);
  const write = (count) =>
    entry.write(bytes.subarray(0, count), appends ? entry.seen.length : (places.at(-1) ?? 0));
  // A kill is likelier here than at other calls, since few of those are writes.
  const isTorn = world.strikes("kill") || world.strikes("kill");
  const isShort = isTorn || world.strikes("diskFull");
  const count = isShort
    ? world.random.pick([0, bytes.length - 1, world.random.below(bytes.length)])
    : bytes.length;
  write(count);
  if (isTorn) {
    world.note("tornWrite");
    world.current.isAlive = false;
    throw new Killed();
  }
  return count === 0 && isShort ? fail("ENOSPC") : count;
});

export const fdatasyncSync = systemCall((descriptor) => {
  const { entry } = descriptor;
  if (entry instanceof File && world.strikes("failedSync")) {
    entry.writeBack(() => world.random.chance(0.5));
    entry.failures++;
  } else {
    entry.writeBack();
  }
  if (descriptor.failures === entry.failures) return;
  descriptor.failures = entry.failures;
  world.current.isSheltered = true;
  fail("EIO");
});
export const fsyncSync = fdatasyncSync;

/** The result comes in a later turn, and so other processes and other calls of this one run first. */
export function fdatasync(descriptor, done) {
  world.later(0, () => {
    try {
      fdatasyncSync(descriptor);
    } catch (error) {
      return done(error);
    }
    done(null);
  });
}
export const fsync = fdatasync;

export function writeFileSync(path, content, options) {
  const descriptor = openSync(path, "w");
  if (writeSync(descriptor, content) < Buffer.byteLength(content)) fail("ENOSPC");
  if (options?.flush) fsyncSync(descriptor);
}

function put(from, to) {
  const { folder, name } = parentOf(to);
  folder.seen.set(name, entryAt(from) ?? fail("ENOENT"));
}

function remove(path) {
  const { folder, name } = parentOf(path);
  folder.seen.delete(name);
}

export const linkSync = systemCall((from, to) =>
  entryAt(to) === undefined ? put(from, to) : fail("EEXIST"),
);
export const renameSync = systemCall((from, to) => {
  put(from, to);
  remove(from);
});
export const unlinkSync = systemCall((path) => (entryAt(path) === undefined ? fail("ENOENT") : remove(path)));
export const rmdirSync = systemCall((path) =>
  (entryAt(path) ?? fail("ENOENT")).seen.size > 0 ? fail("ENOTEMPTY") : remove(path),
);
export const copyFileSync = (from, to) => writeFileSync(to, readFileSync(from));
export const ftruncateSync = systemCall(({ entry }, size) => {
  entry.seen = entry.seen.subarray(0, size);
});
export const utimesSync = systemCall((path) => entryAt(path) ?? fail("ENOENT"));
export const watch = () => fail("ENOSYS");
