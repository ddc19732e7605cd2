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
    // A later handler of this event starts to deliver mail, whose turn must already have the tools.
    for (const spec of TOOLS) await $.tool.register({ ...spec, isDeferred: false });
    return next(event);
  });
  on("tool.run", { tool }, ($, event) => call($, event));
}
