/** A file that another program owns, read within bounds and never through a link. */
import { sha256 } from "./digest.ts";
import { linesBackward, LineSplitter } from "./lines.ts";
import { refuse } from "./refusal.ts";

export interface ReadLimits {
  /** Directory entries looked at in one store. */
  entries: number;
  /** Bytes of a file, also after unpacking. */
  file: number;
  line: number;
}

const KIB = 1024;
const MIB = KIB * KIB;
export const NARROW: ReadLimits = { entries: 16_384, file: 64 * MIB, line: MIB };
export const WIDE: ReadLimits = { entries: 1_000_000, file: 32 * KIB * MIB, line: 256 * MIB };

export class FileTooLarge extends Error {
  constructor(limit: number) {
    super(`it is larger than ${limit} bytes`);
  }
}

export class FileChanged extends Error {}

export class SourceFile {
  readonly path: string;
  readonly info: Deno.FileInfo;
  readonly limits: ReadLimits;
  readonly packed: boolean;
  #file: Deno.FsFile;
  #digests: Promise<string>[] = [];

  constructor(path: string, limits: ReadLimits) {
    // Deno ignores O_NOFOLLOW without --allow-all, so the name is compared with what was opened.
    const named = Deno.lstatSync(path);
    if (!named.isFile) {
      const kind = named.isSymlink ? "a symbolic link" : "not a regular file";
      throw refuse(
        "session-unavailable",
        `${path} is ${kind}. Put the session file itself there.`,
      );
    }
    if (named.size > limits.file) throw new FileTooLarge(limits.file);
    this.path = path;
    this.limits = limits;
    this.packed = path.endsWith(".zst");
    this.#file = Deno.openSync(path);
    this.info = this.#file.statSync();
    if (named.ino !== this.info.ino || named.dev !== this.info.dev) {
      this.#file.close();
      throw new FileChanged();
    }
  }

  /** The content from its start. A block is valid until the next one is asked for. */
  blocks(): AsyncIterable<Uint8Array> {
    return this.packed ? this.#unpacked() : this.#digested();
  }

  /** A digest of each stored block that {@link blocks} has read. */
  digests(): Promise<string[]> {
    return Promise.all(this.#digests);
  }

  /** The lines of a plain file from its start, with a torn last one. */
  *head(): Generator<Uint8Array> {
    const splitter = new LineSplitter(this.limits.line);
    for (const block of this.#stored(32 * KIB)) yield* splitter.push(block);
    yield splitter.rest();
  }

  /** The lines of a plain file that start at this byte or later. A torn last line is not one. */
  *linesFrom(position: number): Generator<Uint8Array> {
    const splitter = new LineSplitter(this.limits.line);
    for (const block of this.#stored(256 * KIB, position)) yield* splitter.push(block);
  }

  /** The lines of a plain file from its end. Only what is taken is read. */
  tail(): Generator<Uint8Array> {
    return linesBackward(this.#storedBackward(), this.limits.line);
  }

  /** The first bytes of a plain file. */
  prefix(size: number): Uint8Array {
    return this.#fill(new Uint8Array(Math.min(size, this.info.size)), 0);
  }

  assertUnchanged(): void {
    const stamp = ({ dev, ino, size, mtime, ctime }: Deno.FileInfo): string =>
      [dev, ino, size, mtime?.getTime(), ctime?.getTime()].join();
    if (stamp(Deno.lstatSync(this.path)) !== stamp(this.info)) throw new FileChanged();
  }

  [Symbol.dispose](): void {
    this.#file.close();
  }

  *#stored(blockSize: number, from = 0): Generator<Uint8Array<ArrayBuffer>> {
    const { size } = this.info;
    const block = new Uint8Array(Math.min(blockSize, size));
    for (let at = from; at < size; at += blockSize) {
      yield this.#fill(block.subarray(0, size - at), at);
    }
  }

  *#storedBackward(): Generator<Uint8Array> {
    for (let end = this.info.size; end > 0; end -= 64 * KIB) {
      const start = Math.max(0, end - 64 * KIB);
      yield this.#fill(new Uint8Array(end - start), start);
    }
  }

  /** Each block is hashed on another thread while the caller parses it. */
  async *#digested(): AsyncGenerator<Uint8Array> {
    for (const block of this.#stored(512 * KIB)) {
      this.#digests.push(sha256(block));
      yield block;
      await this.#digests.at(-3);
    }
  }

  async *#unpacked(): AsyncGenerator<Uint8Array> {
    const { unzstd } = await import("./zstd.ts");
    let size = 0;
    for await (const block of unzstd(this.#digested())) {
      if ((size += block.length) > this.limits.file) throw new FileTooLarge(this.limits.file);
      yield block;
    }
  }

  #fill(block: Uint8Array<ArrayBuffer>, position: number): Uint8Array<ArrayBuffer> {
    this.#file.seekSync(position, Deno.SeekMode.Start);
    for (let filled = 0; filled < block.length;) {
      const count = this.#file.readSync(block.subarray(filled));
      if (count === null) throw new FileChanged();
      filled += count;
    }
    return block;
  }
}
