// Runs inside Pi, as an extension of this launch alone, when the person goes to another conversation.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import process from "node:process";

/** The other agent that has this session open. Pi has no lock, and would write to it as well. */
function holderOf(file) {
  const { stdout } = spawnSync(LISTER[0], LISTER.slice(1), { encoding: "utf8" });
  return JSON.parse(stdout || "[]").find(({ transcript_path, process_id }) =>
    transcript_path === file && process_id !== process.env.HCOM_PROCESS_ID
  );
}

/** The model and thinking level that the open conversation last had. */
function recorded({ sessionManager }) {
  const branch = sessionManager.getBranch();
  const last = branch.findLast(({ type, message }) =>
    type === "model_change" || message?.role === "assistant"
  );
  return {
    provider: (last?.message ?? last)?.provider,
    model: last?.message?.model ?? last?.modelId,
    thinking: branch.findLast(({ type }) => type === "thinking_level_change")?.thinkingLevel,
  };
}

function settingsIn(path) {
  return JSON.parse((existsSync(path) && readFileSync(path, "utf8").trim()) || "{}");
}

/** What Pi's settings choose now for a new conversation. A trusted project's settings win. */
function defaults(context) {
  const { defaultProvider, defaultModel, defaultThinkingLevel = "medium" } = {
    ...settingsIn(LAUNCH.userSettings),
    ...(context.isProjectTrusted() && settingsIn(`${context.cwd}/.pi/settings.json`)),
  };
  return { provider: defaultProvider, model: defaultModel, thinking: defaultThinkingLevel };
}

export default function (pi) {
  pi.on("session_before_switch", ({ targetSessionFile }, context) => {
    const holder = targetSessionFile && holderOf(targetSessionFile);
    if (!holder) return;
    context.ui.notify(
      `${holder.name} has that session open. Run \`hcom stop ${holder.name}\` first.`,
      "error",
    );
    return { cancel: true };
  });

  // Pi resumes at its newest entry, so a move in the tree lasts only if one follows it.
  pi.on("session_tree", () => pi.appendEntry("hcom-position"));

  // Pi applies its flags to every conversation that it opens, but the flags that hcom added for a
  // resume are meant only for the first. So each later one is given the settings that it should have.
  pi.on("session_start", async ({ reason }, context) => {
    if (!LAUNCH || (reason !== "new" && reason !== "resume" && reason !== "fork")) return;
    const own = reason === "new" ? defaults(context) : recorded(context);
    const { provider, model: name } = LAUNCH.flags.model ? LAUNCH.flags : own;
    const model = context.modelRegistry.getAll().find((known) =>
      (provider ?? known.provider) === known.provider &&
      [known.id, `${known.provider}/${known.id}`].includes(name)
    );
    if (model && (model.id !== context.model?.id || model.provider !== context.model?.provider)) {
      await pi.setModel(model);
    }
    pi.setThinkingLevel(LAUNCH.flags.thinking ?? own.thinking ?? defaults(context).thinking);
  });
}
