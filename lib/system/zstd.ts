/** Reads files that a harness has compressed. */
import { pipeline } from "node:stream";
import { createZstdDecompress } from "node:zlib";

/** Unpacks zstd as it is read, so that a small file cannot fill the memory. */
export function unzstd(blocks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  // Errors reach the reader through the last stream; the callback has nothing to add.
  return copies(pipeline(copies(blocks), createZstdDecompress(), () => {}));
}

/** The source reuses its block, and a Node buffer's `slice` does not copy. */
async function* copies(blocks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  for await (const block of blocks) yield new Uint8Array(block);
}
