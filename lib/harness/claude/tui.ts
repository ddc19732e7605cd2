import { shellWords } from "../../system/text.ts";
import {
  badLaunch,
  hookGroup,
  type Tracking,
  type Tui,
  type TuiCommand,
  type TuiStart,
} from "../tui.ts";
import { limitOptions, NO_EFFORT_OVERRIDE, resumeFlags } from "./flags.ts";
import { GRAMMAR } from "./grammar.ts";
import type { ClaudeSession } from "./transcript.ts";

/** Claude writes a change of mode to its session only much later, so a module reports it at once. */
function modeReporter(report: string[]): string {
  return `let queue = Promise.resolve();
function tell($) {
  queue = queue.then(async () => {
    if (await $.env.get("CLAUDE_CODE_SESSION_KIND") === "bg") return;
    const { value } = await $.state.get({ plugin: "engine", key: "mode" });
    await $.process.run(${JSON.stringify(report)}, { stdin: JSON.stringify({ mode: value }) });
  }).catch(() => {});
}
export { register };
function register(on) {
  on("session.start", async ($, e, next) => { const result = await next(e); tell($); return result; });
  on("turn.start", async ($, e, next) => { const result = await next(e); tell($); return result; });
  on("state.set", { plugin: "engine", key: "mode" }, async ($, e, next) => { const result = await next(e); tell($); return result; });
}
`;
}

/** A plugin, because Claude keeps only the last `--settings` and the user may pass one. */
function plugin({ folder, report }: Tracking): Record<string, string> {
  return {
    [`${folder}/plugin/.claude-plugin/plugin.json`]: JSON.stringify({ name: "hcom" }),
    [`${folder}/plugin/hooks/hooks.json`]: JSON.stringify({
      hooks: { SessionStart: [hookGroup(shellWords(report), 30)] },
      modules: ["./register.js"],
    }),
    [`${folder}/plugin/hooks/register.js`]: modeReporter(report),
  };
}

function command({ saved, fork, options, prompt, tracking }: TuiStart<ClaudeSession>): TuiCommand {
  if (prompt?.trimStart().startsWith("/")) {
    throw badLaunch(
      "Claude's UI runs a prompt that starts with / as a command, and has no escape. Start it with a word.",
    );
  }

  return {
    args: [
      ...(saved ? resumeFlags(saved, options) : options.flat()),
      ...(fork ? ["--fork-session"] : []),
      ...(tracking ? [`--plugin-dir=${tracking.folder}/plugin`] : []),
      ...(prompt ? ["--", prompt] : []),
    ],
    env: saved?.effort ? NO_EFFORT_OVERRIDE : {},
    files: tracking && plugin(tracking),
  };
}

export const tui: Tui<ClaudeSession> = {
  interface: "claude-cli",

  command,
  optionsOf: limitOptions,
  grammar: GRAMMAR,
};
