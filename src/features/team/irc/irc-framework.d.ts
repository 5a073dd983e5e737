// The package has no types. These cover the part that Cairn uses.
declare module "irc-framework" {
  interface Said {
    /** Empty if the server itself speaks. */
    readonly nick: string;
    readonly target: string;
    readonly message: string;
    readonly batch?: { readonly type: string };
  }

  interface Events {
    readonly registered: unknown;
    readonly loggedin: unknown;
    readonly "sasl failed": unknown;
    readonly "nick in use": unknown;
    readonly "nick invalid": unknown;
    readonly "irc error": { readonly error: string; readonly reason?: string };
    readonly "unknown command": { readonly command: string; readonly params: readonly string[] };
    readonly join: { readonly nick: string; readonly channel: string };
    readonly kick: { readonly kicked: string };
    readonly privmsg: Said;
    readonly action: Said;
    readonly pong: { readonly message: string };
    readonly "socket close": Error | false;
  }

  export class Client {
    readonly user: { readonly nick: string };
    readonly connection: { end(line: string | null, isForced: boolean): void };
    connect(options: object): void;
    on<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): void;
    caseCompare(one: string, other: string): boolean;
    join(channel: string, key?: string): void;
    say(target: string, text: string): void;
    ping(token: string): void;
  }
}
