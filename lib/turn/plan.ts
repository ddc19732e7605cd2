/** Works out the command that answers a request, with the permissions that it may have. */
import type { Access } from "../harness/access.ts";
import { capabilitiesOf } from "../harness/capabilities.ts";
import type { Headless, OrdinaryRun, Script } from "../harness/dialect.ts";
import { redact } from "../harness/redact.ts";
import { harmlessOf, type HarnessName, partOf } from "../harness/registry.ts";
import type { SavedSession } from "../harness/saved.ts";
import type { Place } from "../harness/session.ts";
import { assertUnmoved } from "../settings/destination.ts";
import { readLatest } from "../settings/read.ts";
import { assertClosed } from "../settings/writer.ts";
import { withChanges } from "../system/environment.ts";
import { realFolder } from "../system/files.ts";
import { Refusal, refuse } from "../system/refusal.ts";
import type { Plan } from "./connection.ts";
import { withDefaults, withinProject } from "./defaults.ts";
import { STEP_MS } from "./machine.ts";
import { nativeWords, type Use } from "./portable.ts";
import { withInstructions } from "./questions.ts";
import {
  accessOnCommandLine,
  checkModel,
  checkShape,
  isVerified,
  type RunRequest,
} from "./request.ts";
import { inspectedSession, recordedSession, refusingAs, sessionFile } from "./saved.ts";

/** The default inactivity limit while approvals are relayed. Other runs have none. */
export const INACTIVITY_SECONDS = 900;

type FullPlan = Plan & Pick<Script, "promptAt">;

/** A request whose shape has been checked. */
interface Checked {
  harness: HarnessName;
  headless: Headless;
  request: RunRequest;
  place: Place;
  relay: boolean;
  /** Present for a session, and absent for a run. `id` is the id to give a new session. */
  lasting?: { id: string };
  /** What its command line says about permissions. */
  access: Access | "native" | undefined;
}

/** Joins a harness's script with the caller's limits. */
export function planOf(
  request: RunRequest,
  script: Script,
  place: Place,
  relay: boolean,
  sessionId?: string,
): FullPlan {
  const {
    harness,
    prompt,
    questions = "none",
    timeoutSeconds = 0,
    inactivitySeconds = relay ? INACTIVITY_SECONDS : 0,
  } = request;
  const { args, dialect, input, promptAt, unwrap, env = {}, stepMs = STEP_MS } = script;
  return {
    invocation: { program: harness, args, cwd: place.cwd, env: withChanges(place.env, env) },
    promptAt,
    unwrap,
    rules: {
      harness,
      dialect,
      capabilities: capabilitiesOf(harness, dialect.submit ? "headless-session" : "headless-turn"),
      prompt,
      questions,
      hidden: redact(harmlessOf(harness), args, sessionId ? [sessionId] : []).hidden,
      input,
      resume: sessionId === undefined
        ? undefined
        : { id: sessionId, last: request.resumeLast === true },
      relay,
      timeoutMs: timeoutSeconds * 1000,
      inactivityMs: inactivitySeconds * 1000,
      stepMs,
    },
  };
}

function existingFolder(path: string): string {
  const real = realFolder(path);
  if (real !== undefined) return real;
  throw refuse(
    "invalid-option-value",
    `${path} is not a folder. Create it, or pass one that exists as --cwd.`,
  );
}

async function assertOwnEndpoint(
  { harness, request }: Checked,
  saved: SavedSession,
  place: Place,
): Promise<void> {
  if (!request.acceptEndpoint) await assertUnmoved({ harness, saved, place }, Deno.env.toObject());
}

/** The one prompt of a run, as the harness gets it. */
function promptOf(
  { questions = "none", prompt }: Pick<RunRequest, "questions" | "prompt">,
): string {
  return withInstructions(questions, prompt);
}

function scriptFor(
  { headless, lasting }: Checked,
  run: Omit<RunRequest, "resume" | "access"> & OrdinaryRun<SavedSession>,
): Script {
  return lasting ? headless.lasting(run, lasting.id) : headless.ordinary(run, promptOf(run));
}

/** The caller's native arguments, after those that its portable options stand for. */
async function nativeFor(
  request: RunRequest,
  use: Use,
): Promise<{ passthrough: string[]; place: Place }> {
  const { args, env } = await nativeWords(request, use);
  return {
    passthrough: [...args, ...request.passthrough ?? []],
    place: { ...use.place, env: withChanges(use.place.env, env) },
  };
}

async function newSession(checked: Checked): Promise<FullPlan> {
  const { headless } = checked;
  const { request, access } = withDefaults(checked, checked.access !== undefined);
  checkModel(request, headless);
  const { passthrough, place } = await nativeFor(request, {
    place: checked.place,
    isResume: false,
  });
  const script = scriptFor(checked, {
    ...request,
    resume: undefined,
    place,
    passthrough,
    access: checked.access ?? access,
  });
  return planOf(request, script, place, false);
}

/**
 * Plans a resume in which the harness picks the model and the effort. Its permissions are never
 * wider than those recorded, unless the command line chooses them.
 */
async function ordinaryResume(checked: Checked): Promise<FullPlan> {
  const { harness, headless, request } = checked;
  checkModel(request, headless);
  const resume = await sessionFile(harness, request, checked.place);
  const recorded = await readLatest(harness, resume, { limits: true }).catch(
    (error) => {
      // A session that cannot be read may still be resumed if the command line sets its access.
      if (checked.access !== undefined) return undefined;
      throw error instanceof Refusal
        ? refuse(
          "native-settings-unavailable",
          `${error.message} Or say what it may do, with --access.`,
        )
        : error;
    },
  );
  const cwd = recorded && request.cwd === undefined
    ? existingFolder(recorded.cwd)
    : checked.place.cwd;
  const place = { ...checked.place, cwd };
  // Only its limits may have been unreadable, and then the session still shows its endpoint.
  const known = recorded ?? await readLatest(harness, resume, {}).catch(() => undefined);
  if (known) await assertOwnEndpoint(checked, known, place);
  const { access } = checked;
  const { passthrough = [] } = request;
  const saved = recorded && !access
    ? withinProject({ ...checked, place }, headless.limits.narrowed(recorded, place, passthrough))
    : recorded;
  const native = await nativeFor(request, { place, saved, isResume: true });
  const script = scriptFor(checked, { ...request, resume, ...native, saved, access });
  return withNotice(
    planOf(request, script, native.place, false, resume.id),
    access ? undefined : saved,
  );
}

/**
 * Plans a resume in which the harness confirms the recorded settings. With a fingerprint, the
 * permissions are also narrowed to those that the harness's own resume would give.
 */
async function verifiedResume(checked: Checked): Promise<FullPlan> {
  const { harness, headless, request, relay } = checked;
  const recorded = request.fingerprint === undefined
    ? await recordedSession(harness, request, checked.place)
    : await inspectedSession(harness, request, checked.place, relay);
  const place = { ...checked.place, cwd: existingFolder(recorded.cwd) };
  await assertOwnEndpoint(checked, recorded, place);
  const access = checked.access === "native" ? undefined : checked.access;
  const own = request.savedSettings || access
    ? recorded
    : headless.limits.narrowed(recorded, place, []);
  const saved = access ? own : withinProject({ ...checked, place }, own);
  const hostedPrompt = request.extension?.length && !checked.lasting
    ? promptOf(request)
    : undefined;
  // A verified run takes no option but `--extension`, so any other arguments are a project's
  // limits.
  const native = await nativeFor(request, { place, saved, isResume: true });
  const script = await refusingAs(
    "native-settings-unavailable",
    () => headless.verified({ saved, hostedPrompt, ...native, access, options: [] }),
  );
  return withNotice(
    planOf(request, script, native.place, relay, saved.id),
    access ? undefined : saved,
  );
}

/** Has the response open with a warning if the session's permissions had to be assumed. */
export function withNotice(plan: FullPlan, saved: SavedSession | undefined): FullPlan {
  return { ...plan, rules: { ...plan.rules, notice: saved?.doubt } };
}

/**
 * Plans a run from the session and the config files, and starts nothing. It may throw a refusal.
 */
export function previewTurn(
  request: RunRequest,
  relay: boolean,
  lasting?: Checked["lasting"],
): Promise<FullPlan> {
  return refusingAs("invalid-option-value", async () => {
    const harness = checkShape(request, relay);
    const headless = await partOf(harness, "headless");
    const env = withChanges(Deno.env.toObject(), request.env ?? {});
    // A fingerprinted run checks its folder later, and refuses a bad one with its own message.
    const cwd = request.fingerprint === undefined
      ? existingFolder(request.cwd ?? ".")
      : request.cwd ?? "/";
    const place = { env, cwd };
    const access = accessOnCommandLine(request, headless, place);
    const checked = { harness, headless, request, place, relay, access, lasting };
    if (isVerified(request)) return await verifiedResume(checked);
    return request.resume !== undefined || request.resumeLast
      ? await ordinaryResume(checked)
      : await newSession(checked);
  });
}

/** Refuses a plan whose session has another writer. */
export async function assertFree({ invocation, rules: { harness, resume } }: Plan): Promise<void> {
  if (!resume) return;
  await refusingAs("invalid-option-value", () => assertClosed(harness, resume.id, invocation));
}

/** As {@link previewTurn}, for a command that will be run. */
export async function planTurn(request: RunRequest, relay: boolean): Promise<FullPlan> {
  const plan = await previewTurn(request, relay);
  await assertFree(plan);
  return plan;
}
