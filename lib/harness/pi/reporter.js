// Runs inside Pi, as an extension of this launch alone, and writes how things stand to REPORT_FILE.
import { renameSync, writeFileSync } from "node:fs";
import process from "node:process";

const SIGNALS = ["SIGTERM", "SIGHUP"];

export default function (pi) {
  const heard = {
    isWorking: false,
    inTurn: false,
    dialog: undefined,
    failed: false,
    turn: undefined,
  };

  function state() {
    if (heard.dialog) return "waiting";
    return heard.isWorking ? "working" : "idle";
  }

  function report(context) {
    // A subagent that runs inside this process has no UI, and is not the agent.
    if (context.mode !== "tui") return;
    const { sessionManager: session, model, cwd } = context;
    const usage = context.getContextUsage();
    const text = JSON.stringify({
      session: { id: session.getSessionId(), location: session.getSessionFile() },
      folder: cwd,
      settings: {
        provider: model?.provider,
        model: model?.id,
        effort: pi.getThinkingLevel(),
        permissions: "unrestricted",
      },
      activity: { state: state(), waitingFor: heard.dialog?.kind },
      request: heard.dialog,
      context: { tokens: usage?.tokens, window: usage?.contextWindow },
      turn: heard.turn,
      wasSignalled: heard.wasSignalled,
    });
    writeFileSync(`${REPORT_FILE}.new`, text, { mode: 0o600 });
    renameSync(`${REPORT_FILE}.new`, REPORT_FILE);
  }

  function on(name, note = () => {}) {
    pi.on(name, (event, context) => {
      note(event, context);
      try {
        report(context);
      } catch { /* the agent goes on, and its activity stays as it was last reported */ }
    });
  }

  for (const name of ["session_start", "model_select", "thinking_level_select"]) {
    on(name);
  }
  // Pi exits with 0 on SIGNALS, as it does when the person quits it.
  const noteSignal = () => heard.wasSignalled = true;
  on("session_start", (_, { mode }) => {
    if (mode === "tui") {
      for (const name of SIGNALS) process.prependOnceListener(name, noteSignal);
    }
  });
  on("session_shutdown", () => SIGNALS.forEach((name) => process.off(name, noteSignal)));
  on("agent_start", () => heard.isWorking = heard.inTurn = true);
  on("turn_end", ({ message }) => heard.failed = message?.stopReason === "error");
  on("agent_settled", ({ aborted }) => {
    heard.isWorking = heard.inTurn = false;
    const ended = heard.failed ? "failed" : "completed";
    heard.turn = { id: String(Date.now()), outcome: aborted ? "interrupted" : ended };
  });
  on("session_before_compact", () => heard.isWorking = true);
  // Summarising a branch calls the model, so it counts as work. Only the abort signal shows a cancel.
  on("session_before_tree", ({ preparation, signal }, context) => {
    heard.isWorking ||= preparation.userWantsSummary;
    signal.addEventListener("abort", () => {
      heard.isWorking = heard.inTurn;
      report(context);
    });
  });
  for (const name of ["session_compact", "session_compact_failed", "session_tree"]) {
    on(name, () => heard.isWorking = heard.inTurn);
  }
  on("ui_prompt_start", ({ kind, title }) => {
    heard.dialog = { id: Date.now(), kind, details: `Dialog: ${title ?? kind}` };
  });
  on("ui_prompt_end", () => heard.dialog = undefined);
}
