import { CairnError } from "../../../../projections/kernel/errors.js";

/** Where a bridge connects, and as whom. */
export interface Address {
  readonly host: string;
  readonly port: number;
  readonly tls: boolean;
  readonly channel: string;
  readonly key: string | undefined;
  readonly nick: string;
  readonly account: { readonly account: string; readonly password: string } | undefined;
}

interface Request {
  readonly url: string;
  readonly nick?: string | undefined;
  readonly account?: string | undefined;
}

export const DEFAULT_NICK = "cairn";

// These go into IRC commands as they are, so none may hold a separator.
const CHANNEL = /^#[^\s\p{Cc},:]{1,49}$/u;
const KEY = /^[^\s\p{Cc},:]+$/u;
const NICK = /^[A-Za-z_|^`{}[\]\\][\w|^`{}[\]\\-]{0,29}$/;
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|::1)$/;

function refuse(problem: string, hint: string): never {
  throw new CairnError("INVALID_INPUT", problem, hint);
}

function channelIn({ pathname, hash }: URL): string {
  try {
    return decodeURIComponent(pathname.slice(1) + hash).replace(/^#?/, "#");
  } catch {
    return "";
  }
}

export function addressFrom({ url, nick = DEFAULT_NICK, account }: Request, env: NodeJS.ProcessEnv): Address {
  const parsed = URL.canParse(url) ? new URL(url) : null;
  const channel = parsed === null ? "" : channelIn(parsed);
  if (!parsed?.hostname || !/^ircs?:$/.test(parsed.protocol) || parsed.search || !CHANNEL.test(channel))
    refuse(
      "That is not the address of an IRC channel.",
      "Write it as ircs://HOST/CHANNEL, or irc:// for no TLS.",
    );
  if (parsed.username || parsed.password)
    refuse("The address must not hold a name or a password.", "Use --account and CAIRN_IRC_PASSWORD.");
  if (!NICK.test(nick))
    refuse(`"${nick}" cannot be a nick.`, "Begin with a letter, and use letters and digits.");

  const key = env.CAIRN_IRC_KEY || undefined;
  if (key !== undefined && !KEY.test(key))
    refuse("CAIRN_IRC_KEY cannot be a channel's key.", "A key has no spaces, commas or colons.");
  const tls = parsed.protocol === "ircs:";
  const host = parsed.hostname.replace(/^\[|\]$/g, "").toLowerCase();
  const place = { host, port: Number(parsed.port || (tls ? 6697 : 6667)), tls, channel, key, nick };
  if (account === undefined) return { ...place, account };

  const password = env.CAIRN_IRC_PASSWORD || refuse("--account needs a password.", "Set CAIRN_IRC_PASSWORD.");
  if (!tls && !LOOPBACK.test(host)) refuse("The password would be sent unencrypted.", "Use ircs://.");
  return { ...place, account: { account, password } };
}
