// The transport over standard input and output. The SDK's own closes when a message is too large.
import { Readable } from "node:stream";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";

const MAX_MESSAGE_MIB = 10;
const MAX_MESSAGE_BYTES = MAX_MESSAGE_MIB * 1024 * 1024;
const INVALID_REQUEST = -32600;
const LINE_FEED = 0x0a;

/** A request's id comes before or after its `params`, so it is near one end of the message. */
const END_BYTES = 1024;
const ID = String.raw`"id"\s*:\s*(-?\d+|"[^"\\]*")`;
const MEMBER = String.raw`"(?:jsonrpc|method)"\s*:\s*"[^"\\]*"`;
const ID_AT_START = new RegExp(String.raw`^\s*\{\s*(?:${MEMBER}\s*,\s*)*${ID}`);
const ID_AT_END = new RegExp(String.raw`,\s*${ID}\s*(?:,\s*${MEMBER}\s*)*\}\s*$`);

type RequestId = string | number | undefined;

export function stdioTransport(): StdioServerTransport {
  const refuse = (id: RequestId): Promise<void> => {
    const message = `The message is over ${MAX_MESSAGE_MIB} MiB. Send less, or name a file instead.`;
    return transport.send({ jsonrpc: "2.0", id, error: { code: INVALID_REQUEST, message } });
  };
  const input = Readable.from(linesWithinLimit(process.stdin, refuse), { highWaterMark: 1 });
  const transport = new StdioServerTransport(input, process.stdout, { maxBufferSize: MAX_MESSAGE_BYTES });
  return transport;
}

/** Each line with its line feed. Of one that is too long only the ends are kept, to find its id. */
async function* linesWithinLimit(
  input: AsyncIterable<Buffer>,
  refuse: (id: RequestId) => Promise<void>,
): AsyncGenerator<Buffer> {
  let parts: Buffer[] = [];
  let length = 0;
  for await (let rest of input) {
    while (rest.length > 0) {
      const part = rest.subarray(0, rest.indexOf(LINE_FEED) + 1 || rest.length);
      rest = rest.subarray(part.length);
      parts.push(part);
      length += part.length;
      if (length > MAX_MESSAGE_BYTES) parts = endsOf(Buffer.concat(parts));
      if (part.at(-1) !== LINE_FEED) continue;
      if (length > MAX_MESSAGE_BYTES) await refuse(idIn(parts.map(String)));
      else yield Buffer.concat(parts);
      [parts, length] = [[], 0];
    }
  }
}

function endsOf(bytes: Buffer): Buffer[] {
  return [bytes.subarray(0, END_BYTES), bytes.subarray(-END_BYTES)];
}

function idIn([start = "", end = ""]: readonly string[]): RequestId {
  const id = (ID_AT_START.exec(start) ?? ID_AT_END.exec(end))?.[1];
  if (id === undefined) return undefined;
  return id.startsWith('"') ? id.slice(1, -1) : Number(id);
}
