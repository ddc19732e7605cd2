/** A request for one response, and the checks that need nothing but the request. */
import { type Access, ACCESS_LEVELS } from "../harness/access.ts";
import type { Headless } from "../harness/dialect.ts";
import type { PortableOptions } from "../harness/portable.ts";
import { type HarnessName, namesWith, supports, titlesWith } from "../harness/registry.ts";
import { isSetting } from "../harness/saved.ts";
import type { Place } from "../harness/session.ts";
import type { Env } from "../system/environment.ts";
import { isSessionId } from "../system/ids.ts";
import { refuse } from "../system/refusal.ts";
import { portableFlags, unsupported } from "./options.ts";

/** One response from a harness. */
export interface RunRequest extends PortableOptions {
  /** One of those that `hcn run --help` names. */
  harness: string;
  /** Sent as data, never as a flag, a command or a file reference. */
  prompt: string;
  /** The working folder. By default it is a resumed session's own, or else the current one. */
  cwd?: string;
  /** The session to continue. It must exist. */
  resume?: string;
  /** Continue the newest session of `cwd`. */
  resumeLast?: boolean;
  /** From `inspectSession`: run with exactly those saved settings, or not at all. */
  fingerprint?: string;
  /** Restore the session's recorded settings and permissions, with no fingerprint. */
  savedSettings?: boolean;
  /** Let the harness only read, or also write in its folder, whatever the session or a config says. */
  access?: "read" | "write";
  /** In place of `access`, for a harness that has a sandbox. */
  sandbox?: "read-only" | "workspace-write" | "danger-full-access";
  /** Resume even if the history would go to another endpoint than it came from. */
  acceptEndpoint?: boolean;
  /** The model, for a run without a fingerprint. */
  model?: string;
  /** The reasoning effort, for a run without a fingerprint. */
  effort?: string;
  /** For a harness that has several, in a run without a fingerprint. */
  provider?: string;
  /** Native arguments, for a run without a fingerprint. */
  passthrough?: string[];
  /** `ask` and `assume` put instructions about open questions before the prompt. The default is `none`. */
  questions?: "none" | "ask" | "assume";
  /** Changes to the environment; an empty value removes a variable. */
  env?: Env;
  /** End the response after this many seconds. */
  timeoutSeconds?: number;
  /** End it after this much silence, not counting waits for a person. 0 is no limit. */
  inactivitySeconds?: number;
}

/** The longest time limit. `setTimeout` overflows a little above this. */
export const MAX_SECONDS = 2_000_000;

/** The values of `--sandbox`, in the order of {@link ACCESS_LEVELS}. */
export const SANDBOXES: readonly string[] = ["read-only", "workspace-write", "danger-full-access"];

export const QUESTION_MODES: readonly unknown[] = ["none", "ask", "assume"];

/** Refuses a malformed request, and returns its harness. `relay` is `--native-approvals`. */
export function checkShape(request: RunRequest, relay: boolean): HarnessName {
  const { harness, prompt, resume, fingerprint, timeoutSeconds = 0, inactivitySeconds = 0 } =
    request;
  const invalid = (message: string): Error => refuse("invalid-option-value", message);
  if (!supports(harness, "headless")) {
    throw refuse("unsupported-harness", `Name a harness: ${namesWith("headless").join(", ")}.`);
  }
  if (prompt.trim() === "") {
    throw invalid(
      "The prompt is empty. Pass it as an argument, with --prompt, or with --prompt-file.",
    );
  }
  if (!QUESTION_MODES.includes(request.questions ?? "none")) {
    throw invalid("--questions takes none, ask or assume.");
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
  if (request.savedSettings && resume === undefined && !request.resumeLast) {
    throw invalid("--saved-settings needs --resume or --resume-last.");
  }
  if (relay && request.access !== undefined) {
    throw invalid("--native-approvals runs in the session's read-only sandbox. Remove --access.");
  }
  if (relay && !supports(harness, "relayApprovals")) {
    throw refuse(
      "unsupported-option",
      `--native-approvals is for ${
        titlesWith("relayApprovals")
      }. \`hcom ask\` relays the requests of the others.`,
    );
  }
  if (relay && fingerprint === undefined) {
    throw invalid(
      "--native-approvals needs the --native-settings-fingerprint that `hcn inspect` prints.",
    );
  }
  return harness;
}

/** Refuses a model, effort or provider that this harness cannot be given. */
export function checkModel(
  { harness, model, effort, provider }: RunRequest,
  headless: Headless,
): void {
  if ([model, effort, provider].some((value) => value !== undefined && !isSetting(value))) {
    throw refuse(
      "invalid-option-value",
      "--model, --effort and --provider each take 1 to 1024 characters.",
    );
  }
  if (provider !== undefined && !supports(harness, "chooseProvider")) {
    throw unsupported(
      "provider",
      `--provider is for ${titlesWith("chooseProvider")}.`,
      `Set ${harness}'s in its own config.`,
      namesWith("chooseProvider").map((harness) => ({ harness, spelling: "--provider" })),
    );
  }
  if (provider !== undefined && model === undefined) {
    throw refuse("invalid-option-value", "--provider needs --model too.");
  }
  if (effort !== undefined && headless.efforts?.includes(effort) === false) {
    throw refuse("unknown-effort", `${harness} has these efforts: ${headless.efforts.join(", ")}.`);
  }
}

/** Refuses an option that would compete with the saved settings that `flag` restores. */
export function checkNoRival(request: RunRequest, flag: string): void {
  const isFingerprinted = request.fingerprint !== undefined;
  const isGiven = {
    "--model": request.model !== undefined,
    "--effort": request.effort !== undefined,
    "--provider": request.provider !== undefined,
    "--sandbox": isFingerprinted && request.sandbox !== undefined,
    "--resume-last": isFingerprinted && request.resumeLast,
    "--saved-settings": isFingerprinted && request.savedSettings,
    "native arguments": Boolean(request.passthrough?.length),
  };
  const rival = Object.entries(isGiven).find(([, given]) => given)?.[0] ??
    portableFlags(request).find((portable) => portable !== "--extension");
  if (rival) {
    throw refuse(
      "invalid-option-value",
      `${flag} restores one session's saved settings. Remove ${rival}.`,
    );
  }
}

/** The access that `--access` or `--sandbox` asks for. */
export function requestedAccess(
  { harness, access, sandbox }: RunRequest,
): Access | undefined {
  if (access !== undefined && access !== "read" && access !== "write") {
    throw refuse("invalid-option-value", "--access takes read or write.");
  }
  if (sandbox === undefined) return access;
  if (access !== undefined) {
    throw refuse("mutually-exclusive-options", "Pass --access or --sandbox, not both.");
  }
  if (!supports(harness, "sandbox")) {
    throw unsupported(
      "sandbox",
      `${harness} takes no --sandbox.`,
      "Pass --access read or --access write.",
      namesWith("sandbox").map((harness) => ({ harness, spelling: "--sandbox" })),
    );
  }
  if (SANDBOXES.includes(sandbox)) return ACCESS_LEVELS[SANDBOXES.indexOf(sandbox)];
  throw refuse("invalid-option-value", `--sandbox takes one of ${SANDBOXES.join(", ")}.`);
}

/**
 * The permissions that the command line chooses, in place of a session's or a config file's. They
 * are `native` when `--autonomy` or the harness's own arguments choose them.
 */
export function accessOnCommandLine(
  request: RunRequest,
  headless: Headless,
  place: Place,
): Access | "native" | undefined {
  const access = requestedAccess(request);
  if (access) return access;
  if (request.autonomy === true) return "native";
  return headless.limits.namesAccess(place, request.passthrough ?? []) ? "native" : undefined;
}

/** Whether the harness must confirm the session's saved settings before it gets the prompt. */
export function isVerified({ fingerprint, savedSettings }: RunRequest): boolean {
  return fingerprint !== undefined || !!savedSettings;
}
