/** A process that a test started, with its output as it arrives. */
import { Log } from "./wait.ts";

export class Running {
  stdout = "";
  stderr = "";
  /** Each line of stdout that is JSON. */
  readonly events = new Log();
  readonly done;
  #stdin: WritableStreamDefaultWriter<Uint8Array>;
  #stdout: ReadableStreamDefaultReader<string>;

  constructor(readonly child: Deno.ChildProcess) {
    this.#stdin = child.stdin.getWriter();
    this.#stdout = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
    this.done = Promise.all([child.status, this.#readStdout(), this.#readStderr()]).then((
      [{ code, signal }],
    ) => {
      this.closeStdin();
      const { stdout, stderr, events: { all: events } } = this;
      return { code, signal, stdout, stderr, events, json: events[0], last: events.at(-1) };
    });
  }

  /** The next event of this kind; `nth` counts from the start. */
  event(kind: string, nth = 1) {
    return this.events.find((event) => event.kind === kind, nth);
  }

  write(data: string | Uint8Array) {
    const bytes = typeof data === "string" ? new TextEncoder().encode(data) : data;
    return this.#stdin.write(bytes).catch(() => {});
  }

  send(message: unknown) {
    return this.write(JSON.stringify(message) + "\n");
  }

  closeStdin() {
    return this.#stdin.close().catch(() => {});
  }

  closeStdout() {
    return this.#stdout.cancel();
  }

  async #readStdout() {
    let partial = "";
    for (let read; !(read = await this.#stdout.read()).done;) {
      this.stdout += read.value;
      const lines = read.value.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop()!;
      for (const line of lines) {
        try {
          this.events.push(JSON.parse(line));
        } catch { /* prose */ }
      }
    }
    this.events.close();
  }

  async #readStderr() {
    for await (const text of this.child.stderr.pipeThrough(new TextDecoderStream())) {
      this.stderr += text;
    }
  }
}
