// The plugin of OpenCode's server: the gate of a reset, a team's tools, and what a run needs.
import process from "node:process";
import { headlessHooks } from "./headless.js";
import { call, launch } from "./shared.js";

const NOTICE_MS = 500;
const team = JSON.parse(process.env.BATON_OPENCODE_TEAM || '{"tools":[]}');

/** Throws unless the gate lets a prompt through. OpenCode then neither saves nor sends it. */
async function gate({ sessionID }, { message, parts }, client, cwd) {
  const { gate, envelopePrefix, database } = launch.tracking;
  const prompt = parts.filter(({ type, synthetic }) => type === "text" && !synthetic).map((
    { text },
  ) => text).join("\n");
  if (!`\n${prompt}`.includes(`\n${envelopePrefix}`)) return;
  const { error, stdout } = await call(gate, {
    hook_event_name: "UserPromptSubmit",
    prompt,
    prompt_id: message.id,
    session_id: sessionID,
    transcript_path: database,
    agent_id: (await client.session.get({ path: { id: sessionID } })).data.parentID,
    cwd,
  });
  const reason = error ? "Baton's gate failed." : stdout && JSON.parse(stdout).reason;
  if (!reason) return;
  // The UI shows one notice at a time, and its own, which comes first, does not give the cause.
  // A notice is narrow, so the reason's code starts a line, where it stays in one piece.
  const body = { message: reason.replace(" (", "\n("), variant: "error", duration: 15_000 };
  setTimeout(() => client.tui.showToast({ body }), NOTICE_MS);
  throw new Error(reason);
}

function teamTool({ name, description }) {
  async function execute(input, { abort }) {
    const { stdout, stderr } = await call([...team.caller, name], input, abort);
    return stdout || stderr;
  }
  return [`hcom_${name}`, { description, args: {}, execute }];
}

export default {
  id: "baton",
  server: ({ client, directory, serverUrl }) => ({
    tool: Object.fromEntries(team.tools.map(teamTool)),

    "tool.definition"({ toolID }, output) {
      const own = team.tools.find(({ name }) => toolID === `hcom_${name}`);
      if (own) output.jsonSchema = own.inputSchema;
    },

    // A command must not see the password, nor load these plugins into an OpenCode of its own.
    "shell.env"(_, { env }) {
      const ours = Object.keys(process.env).filter((name) => name.startsWith("BATON_OPENCODE"));
      Object.assign(env, Object.fromEntries(ours.map((name) => [name, ""])), launch.replaced);
    },

    ...(launch.tracking &&
      { "chat.message": (input, output) => gate(input, output, client, directory) }),
    ...(launch.isHeadless && headlessHooks(client, serverUrl)),
  }),
};
