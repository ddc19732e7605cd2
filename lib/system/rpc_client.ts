/** The one JSON-RPC client, as calls that can be awaited, over a child's stdio or a Unix socket. */
import { Child, type Invocation } from "./child.ts";
import { type JsonObject, parseObject } from "./json.ts";
import { MAX_OUTPUT_LINE, readLines } from "./lines.ts";
import { type Incoming, RpcLedger } from "./rpc.ts";
import { orTimeout } from "./wait.ts";

/** The server answered, and said no. Any other error leaves the outcome of a call unknown. */
export class RpcError extends Error {}

interface Transport {
  send(text: string): void;
  close(): void | Promise<unknown>;
}

type Connect = (receive: (text: string | Uint8Array) => void, closed: () => void) => Transport;

const CALL_MS = 10_000;
const OVERLOADED = -32001;

export class RpcClient {
  #ledger = new RpcLedger();
  #waiting = new Map<number, (reply: Incoming | undefined) => void>();
  #transport: Transport;
  #closed = false;

  constructor(connect: Connect) {
    // Requests from the server are for whoever runs the thread, so they are left unanswered.
    this.#transport = connect((text) => {
      const incoming = this.#ledger.read(parseObject(text) ?? {});
      if (incoming.type === "result" || incoming.type === "error") {
        this.#waiting.get(incoming.id)?.(incoming);
      }
    }, () => {
      this.#closed = true;
      this.#waiting.forEach((settle) => settle(undefined));
    });
  }

  notify(message: JsonObject): void {
    this.#transport.send(JSON.stringify(message));
  }

  /** Only "overloaded" is retried, since it alone says that nothing was done. */
  async call(method: string, params: JsonObject): Promise<JsonObject> {
    for (let pause = 100;; pause *= 2) {
      const reply = await this.#exchange(method, params);
      if (reply?.type === "result") return reply.result;
      if (reply?.type !== "error") throw new Error(`${method} got no reply`);
      if (reply.code !== OVERLOADED || pause > 1000) {
        throw new RpcError(`${method} was refused: ${reply.message}`);
      }
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#transport.close();
  }

  #exchange(method: string, params: JsonObject): Promise<Incoming | undefined> | undefined {
    if (this.#closed) return undefined;
    const request = this.#ledger.request(method, params);
    const reply = new Promise<Incoming | undefined>((resolve) =>
      this.#waiting.set(request.id, resolve)
    );
    this.notify(request);
    return orTimeout(reply, CALL_MS).finally(() => this.#waiting.delete(request.id));
  }
}

export function overStdio(invocation: Invocation): Connect {
  return (receive, closed) => {
    const child = new Child(invocation, "piped");
    const read = async (name: "stdout" | "stderr", take: typeof receive): Promise<void> => {
      for await (const line of readLines(child.output(name), MAX_OUTPUT_LINE)) take(line);
    };
    Promise.allSettled([read("stdout", receive), read("stderr", () => {})]).then(closed);
    return {
      send: (text) => void child.write(`${text}\n`),
      async close(): Promise<void> {
        child.closeInput();
        await orTimeout(child.exit, 2000);
        await child.stop();
      },
    };
  };
}

export function overSocket(path: string): Connect {
  return (receive, closed) => {
    const client = Deno.createHttpClient({ proxy: { transport: "unix", path } });
    const socket = new WebSocket("ws://localhost/", { client });
    const open = new Promise((resolve) => socket.onopen = resolve);
    socket.onmessage = ({ data }) => receive(String(data));
    socket.onclose = socket.onerror = closed;
    return {
      send: (text) =>
        void open.then(() => socket.readyState === WebSocket.OPEN && socket.send(text)),
      close(): void {
        socket.close();
        client.close();
      },
    };
  };
}
