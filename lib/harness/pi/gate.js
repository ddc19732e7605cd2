// Runs inside Pi, as an extension of this launch alone. Pi has no hooks, so this runs GATE, the
// command that checks a reset's prompt, as a hook would. It blocks the prompt if GATE objects or fails.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";

function verdictOn(payload) {
  return new Promise((resolve) => {
    const finish = (error, stdout) =>
      resolve(error ? { reason: "Baton's gate failed." } : stdout && JSON.parse(stdout));
    execFile(GATE[0], GATE.slice(1), finish).stdin.on("error", () => {}).end(
      JSON.stringify(payload),
    );
  });
}

export default function (pi) {
  pi.on("input", async ({ text }, { mode, sessionManager: session, cwd, ui }) => {
    if (!`\n${text}`.includes(`\n${ENVELOPE_PREFIX}`)) return;
    const { reason } = await verdictOn({
      hook_event_name: "UserPromptSubmit",
      prompt: text,
      prompt_id: randomUUID(),
      session_id: session.getSessionId(),
      transcript_path: session.getSessionFile(),
      agent_id: mode === "tui" ? undefined : mode,
      cwd,
    });
    if (!reason) return;
    ui.notify(reason, "error");
    return { action: "handled" };
  });
}
