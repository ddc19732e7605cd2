/** Finds and reads the session that a request continues. */
import type { PlanReason } from "../harness/events.ts";
import { type HarnessName, supports, titlesWith } from "../harness/registry.ts";
import type { SavedSession } from "../harness/saved.ts";
import type { Place, SessionRef } from "../harness/session.ts";
import { inspect } from "../settings/inspect.ts";
import { assertFolder, locateSession, readLatest } from "../settings/read.ts";
import { isFolderName } from "../system/files.ts";
import { isUuid } from "../system/ids.ts";
import { Refusal, refuse } from "../system/refusal.ts";
import { checkNoRival, type RunRequest } from "./request.ts";

/** Matches the reasons that a run may report as they are. */
const RUN_REASONS =
  /option|^(native-settings-|unknown-|unsupported-|invalid-(env|tool)|no-session)/;

/** Runs `act`. A refusal whose reason is not one of a run's is thrown again with `reason`. */
export async function refusingAs<T>(reason: PlanReason, act: () => T | Promise<T>): Promise<T> {
  try {
    return await act();
  } catch (error) {
    if (!(error instanceof Refusal) || RUN_REASONS.test(error.reason)) throw error;
    throw refuse(reason, error.message);
  }
}

/** The session of a fingerprinted request, if every byte of it is as it was inspected. */
export async function inspectedSession(
  harness: HarnessName,
  request: RunRequest,
  { env }: Place,
  relay: boolean,
): Promise<SavedSession> {
  const { fingerprint = "", resume, cwd } = request;
  const flag = "--native-settings-fingerprint";
  if (!supports(harness, "inspect")) {
    throw refuse(
      "invalid-option-value",
      `${flag} is for ${titlesWith("inspect")}. Pass --saved-settings.`,
    );
  }
  checkNoRival(request, flag);
  if (!/^[0-9a-f]{64}$/.test(fingerprint)) {
    throw refuse(
      "invalid-option-value",
      `${flag} takes the 64 hex digits that \`hcn inspect\` prints.`,
    );
  }
  if (!isUuid(resume) || !isFolderName(cwd)) {
    throw refuse("invalid-option-value", `${flag} needs --resume UUID and an absolute --cwd.`);
  }
  const found = await refusingAs(
    "native-settings-unavailable",
    () => inspect({ harness, sessionId: resume, cwd, env }),
  );
  if (found.fingerprint !== fingerprint) {
    throw refuse(
      "native-settings-changed",
      "The session has changed since it was inspected. Inspect it again, and check its settings.",
    );
  }
  const { permissions } = found.saved;
  if (relay && (permissions?.status !== "recorded" || permissions.approvalsReviewer !== "user")) {
    throw refuse(
      "native-settings-unavailable",
      "--native-approvals needs a read-only session whose reviewer is the user. `hcom ask` serves other sessions.",
    );
  }
  return found.saved;
}

async function newestId(harness: HarnessName, place: Place): Promise<string> {
  const { listSessions } = await import("../settings/list.ts");
  const [newest] = await listSessions({ harness, ...place, limit: 1 });
  if (newest) return newest.id;
  throw refuse(
    "invalid-option-value",
    `${place.cwd} has no ${harness} session. Leave out --resume-last to start one.`,
  );
}

/** The session that `--resume` or `--resume-last` names. */
export function sessionFile(
  harness: HarnessName,
  { resume }: RunRequest,
  place: Place,
): Promise<SessionRef> {
  return refusingAs("invalid-option-value", async () => {
    const id = resume ?? await newestId(harness, place);
    return await locateSession(harness, id, place);
  });
}

/** The session of a request with `--saved-settings`. */
export async function recordedSession(
  harness: HarnessName,
  request: RunRequest,
  place: Place,
): Promise<SavedSession> {
  checkNoRival(request, "--saved-settings");
  const session = await sessionFile(harness, request, { ...place, everywhere: true });
  return await refusingAs("native-settings-unavailable", async () => {
    const saved = await readLatest(harness, session, {
      effort: true,
      provider: true,
      limits: true,
    });
    if (request.cwd !== undefined) assertFolder(saved, place.cwd);
    if (saved.model !== null) return saved;
    throw refuse(
      "settings-unavailable",
      "The session has recorded no model yet. Leave out --saved-settings.",
    );
  });
}
