// Runs inside Pi, after a host's extensions. It reports Pi's settings on stdout, and ends Pi before
// the model is called unless they are those in BATON_PI_SETTINGS.
import { writeSync } from "node:fs";
import process from "node:process";

export default function (pi) {
  const wanted = process.env.BATON_PI_SETTINGS;
  // A subagent that runs inside this process loads this file too, and has settings of its own.
  delete process.env.BATON_PI_SETTINGS;
  if (!wanted) return;

  function check(_, { sessionManager, model, modelRegistry }) {
    const [sessionId, thinkingLevel] = [sessionManager.getSessionId(), pi.getThinkingLevel()];
    const { provider, id } = model ?? {};
    const isConfigured = modelRegistry.getAvailable().some((known) =>
      known.id === id && known.provider === provider
    );
    const state = { sessionId, model: { provider, id }, thinkingLevel, isConfigured };
    writeSync(1, JSON.stringify({ type: "baton_settings", ...state }) + "\n");
    const isWanted = JSON.stringify([sessionId, provider, id, thinkingLevel]) === wanted;
    if (!isConfigured || !isWanted) process.exit(1);
  }

  pi.on("session_start", check);
  // Another extension can change a setting once it has seen the prompt.
  pi.on("before_agent_start", check);
}
