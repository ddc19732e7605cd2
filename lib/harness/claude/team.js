// Runs inside Claude Code, as the module of a plugin that has the TOOLS of `--team`.

const PREFIX = "mcp__hcom-team__";

async function call($, { tool, tool_use_id: _, ...input }) {
  const { stdout, stderr } = await $.process.run([...CALLER, tool.slice(PREFIX.length)], {
    stdin: JSON.stringify(input),
    timeoutMs: SECONDS * 1000,
  });
  return { result: stdout || stderr };
}

export function register(on) {
  const tool = TOOLS.map(({ name }) => PREFIX + name);
  on("session.start", async ($, event, next) => {
    const started = await next(event);
    // They change no file, so plan mode may use them.
    for (const spec of TOOLS) {
      await $.tool.register({ ...spec, isDeferred: false, isReadOnly: true });
    }
    return started;
  });
  // The flag was the person's consent. A rule of theirs that denies still does.
  on("tool.check", { tool }, async (_$, event, next) => {
    const result = await next(event);
    return result.decision === "ask" && !result.rule ? { decision: "allow" } : result;
  });
  on("tool.run", { tool }, ($, event) => call($, event));
}
