/**
 * Reads what was said in a session. This is conversation text: it may be shown, but never stored.
 */
import { exists } from "../system/files.ts";
import { type JsonObject, parseObject } from "../system/json.ts";
import { readLines } from "../system/lines.ts";
import type { Outcome } from "./dialect.ts";
import type { TurnEvent } from "./events.ts";
import { open } from "./file_search.ts";
import type { SessionRef } from "./session.ts";
import { Tree, type TreeNode } from "./tree.ts";

export type Entry =
  /** Anything that the model was given to read. `isTyped` marks what was entered as a prompt. */
  | { kind: "prompt"; text: string; isTyped?: boolean }
  | { kind: "end"; outcome: Outcome }
  | TurnEvent;

export interface Conversation {
  /** How long after a turn's end its last entries may still be unsaved. */
  lagMs: number;
  /** Where the next entry will be. A session that is not saved yet is at 0. */
  position(session: SessionRef): number;
  /** The entries from a position on, and the position after them. */
  since(session: SessionRef, position: number): { entries: Entry[]; position: number };
  /**
   * The entries of the branch that a resume would continue. They are read only as they are needed.
   */
  newestFirst(session: SessionRef): AsyncIterable<Entry>;
}

/** How to read the records of a harness that saves JSON lines. */
interface RecordFormat {
  lagMs?: number;
  entriesOf(record: JsonObject): Entry[];
  /** For a file that also holds abandoned branches. A record with no node is skipped. */
  nodeOf?(record: JsonObject): TreeNode | undefined;
}

function onBranch(
  records: IteratorObject<JsonObject>,
  { nodeOf, entriesOf }: RecordFormat,
): IteratorObject<Entry[]> {
  if (!nodeOf) return records.map(entriesOf);
  const tree = new Tree(records.flatMap((record) => {
    const node = nodeOf(record);
    return node ? [{ ...node, entries: entriesOf(record) }] : [];
  }));
  return tree.branch(tree.pull()).map(({ entries }) => entries);
}

export function fileConversation(format: RecordFormat): Conversation {
  const entriesIn = (line: Uint8Array): Entry[] => format.entriesOf(parseObject(line) ?? {});
  return {
    lagMs: format.lagMs ?? 0,
    position: ({ location }) => exists(location) ? Deno.statSync(location).size : 0,

    since({ location }, position) {
      const entries: Entry[] = [];
      using source = exists(location) ? open(location) : undefined;
      for (const line of source?.linesFrom(position) ?? []) {
        entries.push(...entriesIn(line));
        position += line.length + 1;
      }
      return { entries, position };
    },

    async *newestFirst({ location }) {
      using source = open(location);
      if (!source.packed) {
        const records = source.tail().map((line) => parseObject(line) ?? {});
        return yield* onBranch(records, format).flatMap((entries) => entries.toReversed());
      }
      // A compressed file can be read only from its start, so its entries are held in memory. Tool
      // results are dropped, because they are most of its size.
      const entries: Entry[] = [];
      for await (const line of readLines(source.blocks(), source.limits.line)) {
        entries.push(...entriesIn(line).filter(({ kind }) => kind !== "tool-result"));
      }
      yield* entries.reverse();
    },
  };
}
