/** Finds rollouts under `$CODEX_HOME`. */
import { homeOf } from "../../system/environment.ts";
import { resolve } from "../../system/paths.ts";
import { refuse } from "../../system/refusal.ts";
import { boundedListing, writtenAt } from "../file_search.ts";
import { ambiguous, NoSuchSession } from "../saved.ts";
import type { Place, SessionRef } from "../session.ts";

interface Rollout extends SessionRef {
  /** The UUID that a revert adds to the name. */
  revert: string | undefined;
}

const NAME = /^rollout-(?:[\dT-]{19}|[^_]*)-([0-9a-f-]{36})(?:_([0-9a-f-]{36}))?\.jsonl(?:\.zst)?$/;

export function codexHome({ env, cwd }: Place): string {
  return resolve(cwd, env.CODEX_HOME || `${homeOf(env)}/.codex`);
}

/** The rollouts `depth` date folders below `root` whose names contain `id`. */
function scan(root: string, depth: number, id: string, maxEntries: number): Rollout[] {
  const list = boundedListing(maxEntries, root);
  const found: Rollout[] = [];
  const visit = (folder: string, below: number): void => {
    for (const { name } of list(folder)) {
      if (below > 0 && /^\d{2,4}$/.test(name)) visit(`${folder}/${name}`, below - 1);
      if (below > 0 || !name.includes(id)) continue;
      const match = NAME.exec(name);
      if (match) found.push({ id: match[1], revert: match[2], location: `${folder}/${name}` });
    }
  };
  visit(root, depth);
  return found;
}

/**
 * The one of a thread's files that Codex writes to, or undefined if that cannot be told. A plain
 * file hides its compressed copy, and a revert makes earlier files stale. Reverts are named by UUID
 * v7, whose first 48 bits are the time.
 */
function liveRollout(files: readonly Rollout[]): Rollout | undefined {
  if (files.length === 1) return files[0];
  const present = files.filter(({ location }) => writtenAt(location) !== undefined);
  if (present.length === 0) return undefined;
  const distinct = present.filter(({ location }) =>
    !present.some((other) => `${other.location}.zst` === location)
  );
  const reverts = distinct.filter(({ revert }) => revert !== undefined);
  const rivals = reverts.length > 0 ? reverts : distinct;
  if (rivals.length === 1) return rivals[0];
  if (!rivals.every(({ revert }) => revert?.[14] === "7")) return undefined;
  const time = ({ revert }: Rollout): string => revert?.slice(0, 13) ?? "";
  const [newest, next] = rivals.toSorted((a, b) => time(a) < time(b) ? 1 : -1);
  return time(newest) === time(next) ? undefined : newest;
}

export function locate(id: string, place: Place, maxEntries: number): string {
  const home = codexHome(place);
  const mine = (file: Rollout): boolean => file.id === id;
  const active = scan(`${home}/sessions`, 3, id, maxEntries).filter(mine);
  const archived = scan(`${home}/archived_sessions`, 0, id, Infinity).filter(mine);
  const files = [...active, ...archived];
  if (files.length === 0) throw new NoSuchSession(id, `${home}/sessions`);
  const live = liveRollout(files);
  if (active.length === 0 || (live && archived.includes(live))) {
    throw refuse(
      "session-unavailable",
      `Session ${id} is archived. Run \`codex unarchive ${id}\`.`,
    );
  }
  if (!live) throw ambiguous(id, files.map(({ location }) => location));
  return live.location;
}

export function list(place: Place, maxEntries: number): SessionRef[] {
  const files = scan(`${codexHome(place)}/sessions`, 3, "", maxEntries);
  // Only a revert or packing gives a thread a second file, so the others need no grouping.
  const shared = new Set(
    files.filter(({ revert, location }) => revert || location.endsWith(".zst")).map(({ id }) => id),
  );
  if (shared.size === 0) return files;
  const groups = Map.groupBy(files.filter(({ id }) => shared.has(id)), ({ id }) => id);
  return [
    ...files.filter(({ id }) => !shared.has(id)),
    ...groups.values().flatMap((own) => [liveRollout(own) ?? own].flat()),
  ];
}
