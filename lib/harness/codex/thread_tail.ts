/** Reads one thread's rollout as it grows. */
import { entriesOf, exists, ifPresent } from "../../system/files.ts";
import { parseObject } from "../../system/json.ts";
import { LineSplitter } from "../../system/lines.ts";
import { dirname } from "../../system/paths.ts";
import { attempt } from "../../system/process.ts";
import { SourceFile, WIDE } from "../../system/source_file.ts";
import type { Place } from "../session.ts";
import { prefixOf } from "./rollout.ts";
import { codexHome, locate } from "./store.ts";
import { affectsState, ThreadState } from "./thread_state.ts";

const BLOCK_BYTES = 256 * 1024;
/** How much of an old rollout is read for its settings and its context use. */
const PAST_BYTES = 2 * 1024 * 1024;

export class ThreadTail {
  readonly id: string;
  readonly state: ThreadState;
  /** When the thread was made, by its id, which is a UUID v7. */
  readonly createdAt: number;
  /** Null until the thread has a file, which it gets with its first turn. */
  path: string | null = null;
  #place: Place;
  #isNew: boolean;
  #isFound = false;
  #offset = 0;
  #lines = new LineSplitter(WIDE.line);

  constructor(id: string, place: Place, launchedAt: number) {
    this.id = id;
    this.#place = place;
    this.state = new ThreadState(launchedAt);
    this.createdAt = parseInt(id.slice(0, 13).replace("-", ""), 16);
    this.#isNew = this.createdAt >= launchedAt;
  }

  /**
   * What to watch for its next change: its file, or the nearest folder above where that will be.
   */
  get watched(): string {
    let path = this.path ?? this.#dayFolder();
    while (!exists(path) && path !== codexHome(this.#place)) path = dirname(path);
    return path;
  }

  /** Takes in what has been written since the last call. */
  read(): void {
    // After a rewind the thread continues in a new file, and the old one stops growing.
    const path = this.#locate();
    if (path !== this.path) this.#open(path);
    using file = path ? ifPresent(() => Deno.openSync(path)) : undefined;
    if (!file || file.statSync().size <= this.#offset) return;
    file.seekSync(this.#offset, Deno.SeekMode.Start);
    const block = new Uint8Array(BLOCK_BYTES);
    for (let size: number | null; (size = file.readSync(block)); this.#offset += size) {
      for (const line of this.#lines.push(block.subarray(0, size))) this.#add(line);
    }
  }

  /** Has the next {@link read} look for the thread's file again. */
  relocate(): void {
    this.#isFound = false;
  }

  #locate(): string | null {
    if (this.#isFound) return this.path;
    const hasFile = !this.#isNew || this.path !== null ||
      Iterator.from(entriesOf(this.#dayFolder())).some(({ name }) => name.includes(this.id));
    const path = hasFile ? attempt(() => locate(this.id, this.#place, WIDE.entries)) : undefined;
    this.#isFound = path !== undefined;
    return path ?? null;
  }

  /** Codex files a thread under its local date. */
  #dayFolder(): string {
    const date = new Date(this.createdAt);
    const parts = [date.getFullYear(), date.getMonth() + 1, date.getDate()].map((part) =>
      String(part).padStart(2, "0")
    );
    return `${codexHome(this.#place)}/sessions/${parts.join("/")}`;
  }

  #open(path: string | null): void {
    this.path = path;
    this.#lines = new LineSplitter(WIDE.line);
    this.#offset = 0;
    if (path === null || path.endsWith(".zst")) return;
    using source = new SourceFile(path, WIDE);
    if (source.info.size <= PAST_BYTES) return;
    // The offset usually falls inside a line, which then fails to parse and is skipped. The header
    // is read separately.
    this.#offset = source.info.size - PAST_BYTES;
    this.#add(source.head().next().value);
  }

  #add(line: Uint8Array): void {
    if (!affectsState(prefixOf(line))) return;
    const record = parseObject(line);
    if (record) this.state.add(record);
  }
}
