/** Stows: handoff notes that never change, with the files that the next context must read. */
import { sha256 } from "../system/digest.ts";
import { sameJson } from "../system/json.ts";
import { refuse } from "../system/refusal.ts";
import { encode } from "../system/text.ts";
import type { Ledger } from "./ledger.ts";
import type { SavedFile, Stow } from "./model.ts";
import { exactly, invalid, list, oneOf, recordId, text } from "./shape.ts";

/** The largest stow. The new context must be able to read it whole in one tool result. */
const MAX_VIEW_BYTES = 16_384;
const MAX_FILE_BYTES = 64 * 1024 * 1024;

type Observation = "same_bytes" | "changed" | "unavailable";

/** A stow, with how each required file compares now with what was saved. */
interface StowView extends Stow {
  reset_ready: boolean;
  required_reads: (SavedFile & { observation: Observation })[];
}

async function measure(path: string): Promise<SavedFile | undefined> {
  try {
    const { isFile, size } = Deno.statSync(path);
    return isFile && size <= MAX_FILE_BYTES
      ? { path, size, sha256: await sha256(Deno.readFileSync(path)) }
      : undefined;
  } catch {
    return undefined;
  }
}

async function observeFile(saved: SavedFile): Promise<Observation> {
  const now = await measure(saved.path);
  if (!now) return "unavailable";
  return sameJson(now, saved) ? "same_bytes" : "changed";
}

export async function viewOf(stow: Stow): Promise<StowView> {
  const reads: StowView["required_reads"] = [];
  for (const saved of stow.required_reads) {
    reads.push({ ...saved, observation: await observeFile(saved) });
  }
  return {
    ...stow,
    required_reads: reads,
    reset_ready: reads.every(({ observation }) => observation === "same_bytes"),
  };
}

export async function assertReady(stow: Stow): Promise<void> {
  const stale = (await viewOf(stow)).required_reads.find(({ observation }) =>
    observation !== "same_bytes"
  );
  if (stale) {
    throw refuse(
      "stow_not_ready",
      `${stale.path} is ${stale.observation} since stow ${stow.id}. Put it back as it was, or save a new stow.`,
    );
  }
}

function parse(input: unknown): Omit<Stow, "at" | "required_reads"> & { paths: string[] } {
  const record = exactly(input, "A stow", [
    "id",
    "capture",
    "unresolved_work",
    "gaps",
    "required_reads",
  ]);
  const paths = list(record.required_reads, "required_reads", text);
  if (paths.length === 0 || !paths.every((path) => path.startsWith("/"))) {
    throw invalid("required_reads must list at least one file, each by its absolute path");
  }
  return {
    id: recordId(record.id),
    capture: text(record.capture, "capture"),
    unresolved_work: list(record.unresolved_work, "unresolved_work", text),
    gaps: list(record.gaps, "gaps", (value, what) => {
      const { missing, task, recovery } = exactly(value, what, ["missing", "task", "recovery"]);
      return {
        missing: text(missing, `${what}.missing`),
        task: text(task, `${what}.task`),
        recovery: oneOf(recovery, `${what}.recovery`, ["reread", "ask", "accept"]),
      };
    }),
    paths,
  };
}

/**
 * Saves a stow. Saving the same one again changes nothing, and another under a used id is refused.
 */
export async function saveStow(
  ledger: Ledger,
  input: unknown,
): Promise<{ record: StowView; replayed: boolean }> {
  const { paths, ...note } = parse(input);
  const files: SavedFile[] = [];
  for (const path of paths) {
    const file = await measure(path);
    if (!file) throw invalid(`${path} is not a readable file of at most 64 MiB`);
    files.push(file);
  }
  const fresh: Stow = { ...note, at: new Date().toISOString(), required_reads: files };
  if (encode(JSON.stringify(await viewOf(fresh))).length > MAX_VIEW_BYTES) {
    throw invalid(`A stow shows at most ${MAX_VIEW_BYTES} bytes; move detail into a required file`);
  }
  const saved = ledger.store.transaction(() =>
    ledger.find("stow", note.id) ?? ledger.put("stow", fresh)
  );
  const { at: _, required_reads, ...savedNote } = saved;
  if (!sameJson([savedNote, required_reads.map(({ path }) => path)], [note, paths])) {
    throw refuse(
      "record_conflict",
      `Stow ${note.id} exists with other content, and a stow never changes. Use a new id.`,
    );
  }
  return { record: await viewOf(saved), replayed: saved !== fresh };
}
