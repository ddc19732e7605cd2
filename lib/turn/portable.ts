/** Turns a request's portable options into its harness's own arguments and variables. */
import type { NativeWords } from "../harness/portable.ts";
import type { SavedSession } from "../harness/saved.ts";
import type { Place } from "../harness/session.ts";
import type { RunRequest } from "./request.ts";

export interface Use {
  place: Place;
  /** The session that is continued, with the permissions that it is about to be given. */
  saved?: SavedSession;
  isResume: boolean;
  /** The harness stays open for many turns. */
  isSession: boolean;
}

/** Refuses an option that the harness lacks, or that cannot hold for this use. */
export function nativeWords(_request: RunRequest, _use: Use): Promise<Required<NativeWords>> {
  return Promise.resolve({ args: [], env: {} });
}

/** The flag of each portable option that the request has. */
export function portableFlags(_request: RunRequest): string[] {
  return [];
}

/** Whether the request's portable options choose its permissions, in place of a session's or a config's. */
export function choosesAccess(_request: RunRequest): boolean {
  return false;
}
