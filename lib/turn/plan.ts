/** Checks a request for one response, and works out the command that gives it. */
import { HARMLESS } from "../harness/allow_lists.ts";
import type { Script } from "../harness/dialect.ts";
import type { PlanReason } from "../harness/events.ts";
import { redact } from "../harness/redact.ts";
import { HARNESS_NAMES, HARNESSES, type HarnessName, isHarness } from "../harness/registry.ts";
import { isSetting, type SavedSession } from "../harness/saved.ts";
import type { Place, SessionFile } from "../harness/session.ts";
import { inspect } from "../settings/inspect.ts";
import { locateSession } from "../settings/read.ts";
import { type Env, withChanges } from "../system/environment.ts";
import { realFolder } from "../system/files.ts";
import { isSessionId, isUuid, storedId } from "../system/ids.ts";
import { isFolderName } from "../system/paths.ts";
import { Refusal } from "../system/refusal.ts";
import { STEP_MS } from "./machine.ts";
import type { Plan } from "./turn.ts";

/** One response from a harness. */
export interface RunRequest {
  /** `codex`, `claude` or `pi`. */
  harness: string;
  /** Sent as data, never as a flag, a command or a file reference. */
  prompt: string;
  /** The working folder; the current one by default. */
  cwd?: string;
  /** The session to continue. It must exist. */
  resume?: string;
  /** Continue the newest session of `cwd`. */
  resumeLast?: boolean;
  /** From `inspectSession`: run with exactly those saved settings, or not at all. */
  fingerprint?: string;
  /** The model, for a run without a fingerprint. */
  model?: string;
  /** The reasoning effort, for a run without a fingerprint. */
  effort?: string;
  /** Pi's provider, for a run without a fingerprint. */
  provider?: string;
  /** Native arguments, for a run without a fingerprint. */
  passthrough?: string[];
  /** Changes to the environment; an empty value removes a variable. */
  env?: Env;
  /** End the response after this many seconds. */
  timeoutSeconds?: number;
  /** End it after this much silence, not counting waits for a person. 0 is no limit. */
  inactivitySeconds?: number;
}

/** The default inactivity limit while approvals are relayed. Other runs have none. */
const INACTIVITY_SECONDS = 900;
/** The longest that a timer can run. */
export const MAX_SECONDS = 2_000_000;

export function refuse(reason: PlanReason, message: string): Refusal<PlanReason> {
  return new Refusal(reason, message);
}

/** Rewords a refusal from the session store as one of ours. */
async function as<T>(reason: PlanReason, act: () => Promise<T>): Promise<T> {
  try {
    return await act();
  } catch (error) {
    throw error instanceof Refusal ? refuse(reason, error.message) : error;
  }
}

function checkShape(request: RunRequest, relay: boolean): HarnessName {
  const { harness, prompt, resume, fingerprint, timeoutSeconds = 0, inactivitySeconds = 0 } =
    request;
  const invalid = (message: string): Error => refuse("invalid-option-value", message);
  if (!isHarness(harness)) {
    throw refuse("unsupported-harness", `Name a harness: ${HARNESS_NAMES.join(", ")}.`);
  }
  if (prompt.trim() === "") {
    throw invalid(
      "The prompt is empty. Pass it as an argument, with --prompt, or with --prompt-file.",
    );
  }
  if (resume !== undefined && request.resumeLast) {
    throw refuse("mutually-exclusive-options", "Pass --resume or --resume-last, not both.");
  }
  if (resume !== undefined && !isSessionId(resume)) {
    throw invalid("--resume takes a session id; `hcn sessions` lists them.");
  }
  if (
    ![timeoutSeconds, inactivitySeconds].every((seconds) => seconds >= 0 && seconds <= MAX_SECONDS)
  ) {
    throw invalid(`A time limit is from 0 to ${MAX_SECONDS} seconds.`);
  }
  if (relay && harness !== "codex") {
    throw refuse(
      "unsupported-option",
      "--native-approvals is for Codex. `hcom ask` also relays Claude's.",
    );
  }
  if (relay && fingerprint === undefined) {
    throw invalid(
      "--native-approvals needs the --native-settings-fingerprint that `hcn inspect` prints.",
    );
  }
  return harness;
}

async function verifiedScript(
  harness: HarnessName,
  request: RunRequest,
  env: Env,
  relay: boolean,
): Promise<[Script, SavedSession]> {
  const { fingerprint = "", resume, cwd, model, effort, provider, passthrough, resumeLast } =
    request;
  const flag = "--native-settings-fingerprint";
  const rival = Object.entries({
    "--model": model,
    "--effort": effort,
    "--provider": provider,
    "--resume-last": resumeLast || undefined,
    "native arguments": passthrough,
  })
    .find(([, value]) => value !== undefined);
  if (!(await HARNESSES[harness].sessions()).strict) {
    throw refuse(
      "invalid-option-value",
      `${flag} is for Codex or Pi. \`hcom ask\` verifies Claude's settings.`,
    );
  }
  if (rival) {
    throw refuse(
      "invalid-option-value",
      `${flag} restores one session's saved settings. Remove ${rival[0]}.`,
    );
  }
  if (!/^[0-9a-f]{64}$/.test(fingerprint)) {
    throw refuse(
      "invalid-option-value",
      `${flag} takes the 64 hex digits that \`hcn inspect\` prints.`,
    );
  }
  if (!isUuid(resume) || !isFolderName(cwd)) {
    throw refuse("invalid-option-value", `${flag} needs --resume UUID and an absolute --cwd.`);
  }
  const found = await as(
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
  const headless = await HARNESSES[harness].headless();
  return [
    await as(
      "native-settings-unavailable",
      async () => await headless.verified(found.saved, request.prompt),
    ),
    found.saved,
  ];
}

async function sessionToResume(
  harness: HarnessName,
  request: RunRequest,
  place: Place,
): Promise<SessionFile | undefined> {
  let id = request.resume;
  if (request.resumeLast) {
    const { listSessions } = await import("../settings/list.ts");
    id = (await listSessions({ harness, ...place, limit: 1 }))[0]?.id;
    if (id === undefined) {
      throw new Refusal(
        "session-unavailable",
        `${place.cwd} has no ${harness} session. Leave out --resume-last to start one.`,
      );
    }
  }
  return id === undefined
    ? undefined
    : { id: storedId(id), path: await locateSession(harness, id, place) };
}

async function ordinaryScript(
  harness: HarnessName,
  request: RunRequest,
  place: Place,
): Promise<[Script, SessionFile | undefined]> {
  const { prompt, model, effort, provider, passthrough = [] } = request;
  const headless = await HARNESSES[harness].headless();
  if ([model, effort, provider].some((value) => value !== undefined && !isSetting(value))) {
    throw refuse(
      "invalid-option-value",
      "--model, --effort and --provider each take 1 to 1024 characters.",
    );
  }
  if (provider !== undefined && !headless.takesProvider) {
    throw refuse("unsupported-option", `--provider is for Pi. Set ${harness}'s in its own config.`);
  }
  if (provider !== undefined && model === undefined) {
    throw refuse("invalid-option-value", "--provider needs --model too.");
  }
  if (effort !== undefined && headless.efforts?.includes(effort) === false) {
    throw refuse("unknown-effort", `${harness} has these efforts: ${headless.efforts.join(", ")}.`);
  }
  const resume = await as("invalid-option-value", () => sessionToResume(harness, request, place));
  return [headless.ordinary({ prompt, resume, model, effort, provider, passthrough }), resume];
}

/** Joins a harness's script with the caller's limits. */
export function planOf(
  request: RunRequest,
  script: Script,
  place: Place,
  relay: boolean,
  sessionId?: string,
): Plan & Pick<Script, "promptAt"> {
  const {
    harness,
    prompt,
    timeoutSeconds = 0,
    inactivitySeconds = relay ? INACTIVITY_SECONDS : 0,
  } = request;
  const { args, dialect, input, promptAt, unwrap, env = {} } = script;
  return {
    invocation: { program: harness, args, cwd: place.cwd, env: withChanges(place.env, env) },
    promptAt,
    unwrap,
    rules: {
      harness,
      dialect,
      prompt,
      hidden: redact(HARMLESS[harness as HarnessName], args, sessionId ? [sessionId] : []).hidden,
      input,
      resume: sessionId === undefined
        ? undefined
        : { id: sessionId, last: request.resumeLast === true },
      relay,
      timeoutMs: timeoutSeconds * 1000,
      inactivityMs: inactivitySeconds * 1000,
      stepMs: STEP_MS,
    },
  };
}

/** Reads the session, starts nothing, and throws a refusal whose reason is a {@link PlanReason}. */
export async function planTurn(
  request: RunRequest,
  relay: boolean,
): Promise<ReturnType<typeof planOf>> {
  const harness = checkShape(request, relay);
  const env = withChanges(Deno.env.toObject(), request.env ?? {});
  if (request.fingerprint !== undefined) {
    const [script, saved] = await verifiedScript(harness, request, env, relay);
    return planOf(request, script, { env, cwd: saved.cwd }, relay, saved.id);
  }
  const cwd = realFolder(request.cwd ?? ".");
  if (cwd === undefined) {
    throw refuse(
      "invalid-option-value",
      `${request.cwd ?? "."} is not a folder. Pass one that exists as --cwd.`,
    );
  }
  const [script, resume] = await ordinaryScript(harness, request, { env, cwd });
  return planOf(request, script, { env, cwd }, relay, resume?.id);
}
