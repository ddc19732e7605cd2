/** Decides how a response or a session ended. Pure. */
import type { Outcome } from "../harness/dialect.ts";
import type { Done, EvidenceReason, Failure, FailureClass } from "../harness/events.ts";
import { classify, failure } from "./failure.ts";
import type { Rules, Timer } from "./rules.ts";

/** Why Baton ended the child. `stopped` is a signal or a caller that left. */
export interface Abort {
  reason: EvidenceReason | "stopped";
  message: string;
}

interface Ending {
  harness: string;
  abort?: Abort;
  outcome?: Outcome;
  /** The harness confirmed its settings, so its report of the turn outranks its exit code. */
  verified: boolean;
  /** The harness may have seen the prompt, and so may have acted on it. */
  promptSent: boolean;
  /** The class of its refusal to start, if its dialect knows that refusal. */
  refusal?: FailureClass;
  code: number | null;
  /** Used for the message. A crash can print anything, so its words never decide the class. */
  stderr: string;
}

export interface Verdict extends Pick<Done, "cause" | "exitCode"> {
  failure?: Failure;
  reason?: EvidenceReason;
}

export function verdictOf(ending: Ending): Verdict {
  const { harness, abort, outcome, verified, promptSent, refusal, code, stderr } = ending;
  const ended = (cause: Done["cause"], reason: EvidenceReason, found: Failure): Verdict => ({
    cause: found.code ? "limit" : cause,
    exitCode: cause === "crash" ? null : code,
    failure: found,
    reason,
  });
  if (abort) {
    const { reason, message } = abort;
    if (reason === "stopped") {
      return ended("killed", "native-process-ended", failure("task", message));
    }
    if (reason === "timeout") return ended("killed", reason, failure("timeout", message));
    if (reason === "spawn-failed") {
      return { ...ended("failed", reason, failure("transport", message)), exitCode: 127 };
    }
    return ended(
      "failed",
      reason,
      failure(reason === "request-refused" ? "rejected" : "task", message),
    );
  }
  if (outcome?.status === "failed") {
    return ended("failed", "native-process-failed", classify(outcome));
  }
  if (outcome?.status === "interrupted") {
    return ended("killed", "native-process-failed", failure("task", "The turn was interrupted."));
  }
  if (outcome && (verified || code === 0)) return { cause: "clean", exitCode: code };
  const reason = "native-process-ended";
  if (code === null) {
    return ended(
      "killed",
      reason,
      failure("task", `A signal ended ${harness} before the response was complete.`),
    );
  }
  const early = `${harness} exited with code ${code} before the response was complete.`;
  if (code === 0) return ended("failed", reason, failure("task", `${early} ${stderr}`.trim()));
  const reported = refusal
    ? classify({ kind: refusal, message: stderr })
    : failure(stderr || promptSent ? "native" : "transport", stderr || early);
  const found = { ...reported, nativeExitCode: code };
  return ended(found.class === "native" && !verified ? "crash" : "failed", reason, found);
}

/**
 * How a session ended. `wasClosed` means that it closed as the caller asked, and `wasOpen` that it
 * had become ready for prompts.
 */
export function sessionVerdictOf(ending: Ending, wasClosed: boolean, wasOpen: boolean): Verdict {
  const { harness, abort, code, stderr } = ending;
  // The exit code is not judged, since it may only repeat that the last turn failed.
  if (wasClosed) return { cause: "clean", exitCode: code };
  const verdict = verdictOf(ending);
  if (abort?.reason === "spawn-failed") return { ...verdict, exitCode: null };
  if (abort?.reason === "inactivity") return { ...verdict, cause: "stall" };
  if (abort || !wasOpen) return verdict;
  const how = code === null ? "was ended by a signal" : `exited with code ${code}`;
  const message = `${harness} ${how} before the session was closed. ${stderr}`.trim();
  const more = code === null ? {} : { nativeExitCode: code };
  return { cause: "crash", exitCode: null, failure: failure("native", message, more) };
}

/** The verdict on a turn whose question cannot be read. */
export const MALFORMED: Omit<Verdict, "exitCode"> = {
  cause: "failed",
  failure: failure(
    "task",
    "The model's hcn-question block is not JSON with a question and a list of options. Its message has the text.",
  ),
};

/** Why a harness is stopped when a timer runs out. */
export function lateness(
  timer: Exclude<Timer, "exit">,
  { harness, prompt, timeoutMs, inactivityMs, stepMs }: Rules,
  phase: string,
): Abort {
  switch (timer) {
    case "total":
      return {
        reason: "timeout",
        message: `The response took longer than --timeout ${timeoutMs / 1000}.`,
      };
    case "idle": {
      const flag = prompt === undefined ? "--stall" : "--inactivity-timeout";
      const seconds = inactivityMs / 1000;
      return {
        reason: "inactivity",
        message: `${harness} was silent for ${seconds} s. Raise ${flag} if that is normal.`,
      };
    }
    case "step":
      return {
        reason: "native-protocol-timeout",
        message: `${harness} did not finish ${phase} within ${stepMs / 1000} s.`,
      };
  }
}
