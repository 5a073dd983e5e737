import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { serveViewer } from "../viewer/server.js";
import type { CommandCall } from "./command.js";
import { printJson, printLines } from "./print.js";
import { stopSignal } from "./stopping.js";

type ViewOptions = CommandCall["common"] & { readonly port?: number };

/** Serves until a signal comes. */
export async function view({ dir, actor, port = 0, json }: ViewOptions): Promise<void> {
  const token = process.env.CAIRN_VIEW_TOKEN || randomBytes(24).toString("base64url");
  const stopped = once(stopSignal(), "abort");
  const server = await serveViewer({ dir, actor }, port, token);
  if (json) printJson({ url: server.url, token });
  else printLines("stdout", `Open ${server.url}\nIt is read-only, and for this machine. Ctrl-C stops it.`);
  await stopped;
  await server.close();
}
