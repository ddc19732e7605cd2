/** The one line reader. It cuts bytes at LF alone, so U+2028 and split UTF-8 are not its concern. */

import { utf8 } from "./json.ts";

/** The longest line that a harness may write to its output. */
export const MAX_OUTPUT_LINE = 64 * 1024 * 1024;

const NEWLINE = 10;
const RUN_BYTES = 64 * 1024;

export class LineTooLong extends Error {
  constructor(limit: number) {
    super(`a line is longer than ${limit} bytes`);
  }
}

export function concat(parts: readonly Uint8Array[]): Uint8Array {
  if (parts.length === 1) return parts[0];
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
  return whole;
}

/**
 * Decodes many lines at once. Undefined if a byte is not UTF-8 or a byte order mark is inside, since
 * those lines would come out differently if each were decoded alone.
 */
function textLines(wholeLines: Uint8Array): string[] | undefined {
  try {
    const text = utf8.decode(wholeLines);
    return text.includes("\ufeff") ? undefined : text.split("\n").slice(0, -1);
  } catch {
    return undefined;
  }
}

/** Cuts chunks into lines of at most `limit` bytes, not counting the newline. */
export class LineSplitter {
  #limit: number;
  #parts: Uint8Array[] = [];
  #held = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** The lines that `chunk` completes. They may share its memory, which may be reused afterwards. */
  *push(chunk: Uint8Array): Generator<Uint8Array> {
    let start = 0;
    for (let end: number; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      this.#hold(chunk.subarray(start, end));
      yield this.rest();
    }
    if (start < chunk.length) this.#hold(chunk.slice(start));
  }

  /**
   * The same lines, most of them as text: decoding a run of short lines at once takes a quarter less
   * time in all. The lines of a run that is not plain UTF-8 stay bytes.
   */
  *pushAsText(chunk: Uint8Array): Generator<string | Uint8Array> {
    const size = Math.min(RUN_BYTES, this.#limit);
    for (let at = 0; at < chunk.length; at += size) {
      const part = chunk.subarray(at, at + size);
      const [first, last] = [part.indexOf(NEWLINE) + 1, part.lastIndexOf(NEWLINE) + 1];
      const whole = part.subarray(first, last);
      yield* this.push(part.subarray(0, first));
      yield* textLines(whole) ?? this.push(whole);
      yield* this.push(part.subarray(last));
    }
  }

  /** Takes the bytes that follow the last newline. */
  rest(): Uint8Array {
    const line = concat(this.#parts);
    this.#parts = [];
    this.#held = 0;
    return line;
  }

  #hold(part: Uint8Array): void {
    this.#held += part.length;
    if (this.#held > this.#limit) throw new LineTooLong(this.#limit);
    this.#parts.push(part);
  }
}

/** Every line that ends in a newline. A torn last line is not one. */
export async function* readLines(
  chunks: AsyncIterable<Uint8Array>,
  limit: number,
): AsyncGenerator<Uint8Array> {
  const splitter = new LineSplitter(limit);
  for await (const chunk of chunks) yield* splitter.push(chunk);
}

/** The lines of a file from its end, given its chunks from its end. No chunk's memory may be reused. */
export function* linesBackward(chunks: Iterable<Uint8Array>, limit: number): Generator<Uint8Array> {
  let parts: Uint8Array[] = [];
  let held = 0;
  for (const chunk of chunks) {
    for (let end = chunk.length;;) {
      const start = end === 0 ? 0 : chunk.lastIndexOf(NEWLINE, end - 1) + 1;
      held += end - start;
      if (held > limit) throw new LineTooLong(limit);
      parts.push(chunk.subarray(start, end));
      if (start === 0) break;
      yield concat(parts.reverse());
      [parts, held, end] = [[], 0, start - 1];
    }
  }
  yield concat(parts.reverse());
}

export function isBlank(line: Uint8Array): boolean {
  const start = line[0] === 0xef && line[1] === 0xbb && line[2] === 0xbf ? 3 : 0;
  return line.subarray(start).every((byte) => byte === 32 || byte === 13 || byte === 9);
}

/** All of a stream, or undefined as soon as it passes `limit` bytes. */
export async function readAll(
  chunks: AsyncIterable<Uint8Array>,
  limit: number,
): Promise<Uint8Array | undefined> {
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    if ((size += chunk.length) > limit) return undefined;
    parts.push(chunk);
  }
  return concat(parts);
}

/**
 * Every line, also a last one with no newline. A line longer than `limit` comes as undefined, as
 * soon as that shows, and the rest of it is dropped.
 */
export async function* linesWithin(
  chunks: AsyncIterable<Uint8Array>,
  limit: number,
): AsyncGenerator<Uint8Array | undefined> {
  /** Undefined while the rest of a long line is dropped. */
  let splitter: LineSplitter | undefined = new LineSplitter(limit);
  for await (const chunk of chunks) {
    for (let start = 0, end = 0; start < chunk.length; start = end) {
      end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
      try {
        yield* splitter?.push(chunk.subarray(start, end)) ?? [];
      } catch (error) {
        if (!(error instanceof LineTooLong)) throw error;
        splitter = undefined;
        yield undefined;
      }
      if (chunk[end - 1] === NEWLINE) splitter ??= new LineSplitter(limit);
    }
  }
  const last = splitter?.rest();
  if (last?.length) yield last;
}
