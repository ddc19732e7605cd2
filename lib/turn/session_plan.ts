/** Works out the command of a session. It is planned as a run is, and so has a run's permissions. */
import { harnessNamed, namesWith, supports } from "../harness/registry.ts";
import { NoSuchSession } from "../harness/saved.ts";
import { locateSession } from "../settings/read.ts";
import { withChanges } from "../system/environment.ts";
import { isUuid, newId, storedId } from "../system/ids.ts";
import { refuse } from "../system/refusal.ts";
import type { Plan } from "./connection.ts";
import { previewTurn } from "./plan.ts";
import type { RunRequest } from "./request.ts";
import { refusingAs } from "./saved.ts";

/** A harness that stays open for many turns. */
export interface SessionRequest extends
  Omit<
    RunRequest,
    "prompt" | "resumeLast" | "fingerprint" | "passthrough" | "timeoutSeconds" | "inactivitySeconds"
  > {
  /** A UUID. The session is resumed if it exists, and started otherwise. */
  sessionId?: string;
  /** End the session after this much silence within a turn. 0 is no limit. */
  stallSeconds?: number;
}

function exists({ harness, cwd = ".", env = {} }: SessionRequest, id: string): Promise<boolean> {
  const place = { env: withChanges(Deno.env.toObject(), env), cwd, everywhere: true };
  return refusingAs("invalid-option-value", () =>
    locateSession(harness, id, place).then(
      () => true,
      (error) => error instanceof NoSuchSession ? false : Promise.reject(error),
    ));
}

/** Reads the store and the config files, and starts nothing. */
export async function previewSession(request: SessionRequest): Promise<Plan> {
  const { harness, sessionId, stallSeconds = 0 } = request;
  if (!supports(harness, "headless")) {
    const reason = harnessNamed(harness) ? "no-session-mode" : "unsupported-harness";
    throw refuse(reason, `Name a harness: ${namesWith("headless").join(", ")}.`);
  }
  if (sessionId !== undefined && request.resume !== undefined) {
    throw refuse("mutually-exclusive-options", "Pass --resume or --session-id, not both.");
  }
  if (sessionId !== undefined && !isUuid(sessionId)) {
    throw refuse(
      "invalid-option-value",
      "--session-id takes a UUID. Pass --resume for any other id.",
    );
  }
  const id = storedId(sessionId ?? newId());
  const resume = sessionId !== undefined && await exists(request, id) ? id : request.resume;
  const run = {
    ...request,
    resume,
    // A run must have a prompt. This one is taken out of the plan below, and is never sent.
    prompt: "session",
    inactivitySeconds: stallSeconds,
    timeoutSeconds: 0,
  };
  const plan = await previewTurn(run, false, { id });

  const handle = sessionId === undefined ? undefined : id;
  return { ...plan, rules: { ...plan.rules, prompt: undefined, handle } };
}
