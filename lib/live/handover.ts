/**
 * Passes a launch from one hcom to another. It holds the environment and the prompt, so it goes
 * neither in arguments, which show in `ps`, nor in a file, which outlives a kill. A FIFO keeps it
 * in the kernel's memory, and only while one of the two has it open.
 */
import type { Instance } from "../agent/model.ts";
import type { Launch } from "../launch/prepare.ts";
import { openFifo } from "../system/fifo.ts";
import { ifPresent, remove } from "../system/files.ts";
import type { JsonObject } from "../system/json.ts";
import { readLines } from "../system/lines.ts";
import { refuse } from "../system/refusal.ts";
import { decode, encode } from "../system/text.ts";

export interface Handover {
  instance: Instance;
  launch: Launch;
  facts: JsonObject;
}

/** The giving side. Create it before the taker starts. */
export class Offer {
  #path: string;
  #fifo: Deno.FsFile;

  constructor(folder: string) {
    this.#path = `${folder}/handover`;
    Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.#fifo = openFifo(this.#path);
  }

  /**
   * Do not await this, as the taker may never read. The taker shows its success by taking over the
   * row.
   */
  async send(handover: Handover): Promise<void> {
    const bytes = encode(JSON.stringify(handover) + "\n");
    for (let at = 0; at < bytes.length;) at += await this.#fifo.write(bytes.subarray(at));
  }

  [Symbol.dispose](): void {
    remove(this.#path);
    this.#fifo[Symbol.dispose]();
  }
}

/** The taking side. Refuses if the giver has gone before all of it was sent. */
export async function takeHandover(
  folder: string,
): Promise<Handover & { giverGone(): Promise<unknown> }> {
  const path = `${folder}/handover`;
  const fifo = ifPresent(() => {
    // Opening a FIFO to read blocks until it has a writer, so be a writer for a moment.
    using _writer = Deno.openSync(path, { read: true, write: true });
    return Deno.openSync(path);
  });
  const lines = fifo && readLines(fifo.readable, Infinity);
  const line = (await lines?.next())?.value;
  if (lines && line) return { ...JSON.parse(decode(line)), giverGone: () => lines.next() };
  throw refuse(
    "launch-failed",
    "The hcom that opened this window has gone. Launch the agent again.",
  );
}
