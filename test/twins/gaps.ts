/** Keeps a sequence clear of the changes that docs/hcom.md lists as unable to come back. */
import type { Sequence } from "./twin.ts";

const BREAK = /^\w+\+\w+$/;
const HAS_TURN = /^(turn|Escape|away|skill|worktree|allow)/;

/** Claude undoes a rewind that no turn has followed, and a `/cd` out of a worktree. */
function forClaude({ launch, steps }: Sequence) {
  let isRewound = false;
  let isIsolated = launch.includes("--worktree");
  return steps.flatMap((step) => {
    if (isIsolated && step.startsWith("/cd")) step = "turn";
    isIsolated ||= step === "worktree";
    const needsTurn = isRewound && BREAK.test(step);
    isRewound = step === "rewind" || (isRewound && !needsTurn && !HAS_TURN.test(step));
    return needsTurn ? ["turn", step] : step;
  });
}

function forCodex({ launch, steps }: Sequence) {
  const launchChoosesModel = /-m |model|profile/.test(launch.join(" "));
  let thread: "saved" | "empty" | "changed while empty" = "saved";
  let [hasPlanned, hasOtherModel] = [false, false];
  /** The running Codex got its model as a flag, which binds the threads that it goes to. */
  let isBound = false;
  return steps.flatMap((step, at) => {
    const leavesThread = /^(\/(clear|new|cd|worktree)|away|back|reset)/.test(step);
    const forksPlan = hasPlanned &&
      (/^\/(fork|cd|worktree)/.test(step) || (hasOtherModel && step.endsWith("back")));
    if ((isBound && (hasOtherModel || hasPlanned) && leavesThread) || forksPlan) step = "turn";
    hasPlanned ||= step === "/plan" || step === "Shift-Tab";
    hasOtherModel ||= /^(config edit|\/model)/.test(step);
    const needsTurn = thread === "changed while empty" && BREAK.test(step);
    if (needsTurn || HAS_TURN.test(step) || step === "rewind") thread = "saved";
    else if (/^\/(clear|new)$/.test(step) && thread === "saved") thread = "empty";
    else if (!BREAK.test(step) && thread === "empty") thread = "changed while empty";
    if (!BREAK.test(step)) return step;
    const startsThread = thread === "empty" || step.endsWith("+fork");
    isBound = launchChoosesModel || hasPlanned || startsThread;
    const leavesPlan = hasPlanned && startsThread && steps[at - 1] !== "leave plan mode";
    return [...needsTurn ? ["turn"] : [], ...leavesPlan ? ["leave plan mode"] : [], step];
  });
}

/** A reset keeps Pi's model and thinking level, which its `/new` drops, so no plain twin matches that. */
function forPi({ steps }: Sequence) {
  const changed = steps.findIndex((step) =>
    /^(\/model|\/thinking|Ctrl-P|Shift-Tab|config edit)/.test(step)
  );
  return steps.filter((step, at) => step !== "reset" || changed < 0 || at < changed);
}

export function avoidingGaps(sequence: Sequence) {
  return { claude: forClaude, codex: forCodex, pi: forPi }[sequence.harness]?.(sequence) ??
    sequence.steps;
}
