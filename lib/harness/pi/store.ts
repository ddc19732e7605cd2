/** Finds Pi's session files. */
import { homeOf } from "../../system/environment.ts";
import { readObject } from "../../system/files.ts";
import { asText } from "../../system/json.ts";
import { expandPath } from "../../system/paths.ts";
import { boundedListing } from "../file_store.ts";
import { ambiguous, NoSuchSession } from "../saved.ts";
import type { Place, SessionRef } from "../session.ts";

export function agentFolder({ env, cwd }: Place): string {
  return expandPath(cwd, env.PI_CODING_AGENT_DIR || `${homeOf(env)}/.pi/agent`, env.HOME);
}

/** The one folder for all projects that the user chose, if any. */
function flatStore(place: Place): string | undefined {
  const setting = (folder: string): string | undefined =>
    asText(readObject(`${folder}/settings.json`)?.sessionDir);
  const chosen = place.env.PI_CODING_AGENT_SESSION_DIR || setting(`${place.cwd}/.pi`) ||
    setting(agentFolder(place));
  return chosen ? expandPath(place.cwd, chosen, place.env.HOME) : undefined;
}

export function root(place: Place): string {
  return flatStore(place) ?? `${agentFolder(place)}/sessions`;
}

export function list(place: Place, maxEntries: number): SessionRef[] {
  const entries = boundedListing(maxEntries);
  const store = root(place);
  const slug = `--${place.cwd.slice(1).replace(/[/\\:]/g, "-")}--`;
  const folders = flatStore(place)
    ? [store]
    : (place.everywhere ? entries(store).map(({ name }) => name) : [slug]).map((name) =>
      `${store}/${name}`
    );
  return folders.flatMap((folder) =>
    entries(folder).flatMap(({ name }) => {
      const id = /^[^_]*_(.+)\.jsonl$/.exec(name)?.[1];
      return id === undefined ? [] : { id, location: `${folder}/${name}` };
    })
  );
}

export function locate(id: string, place: Place, maxEntries: number): string {
  const paths = list(place, maxEntries).filter((file) => file.id === id).map(({ location }) =>
    location
  );
  if (paths.length > 1) throw ambiguous(id, paths);
  if (paths.length === 1) return paths[0];
  throw new NoSuchSession(
    id,
    place.everywhere ? root(place) : `${root(place)} for the folder ${place.cwd}`,
  );
}
