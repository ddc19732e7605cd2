/** Every run goes through ACP, since `opencode run` confirms nothing and falls back in silence. */
import { newId } from "../../system/ids.ts";
import { refuse } from "../../system/refusal.ts";
import type { Access, Limits } from "../access.ts";
import { AcpDialect, type AcpPlan } from "../acp/dialect.ts";
import type { Headless, OrdinaryRun, Script } from "../dialect.ts";
import { lastValue, listed, type NativeOption, splitArguments } from "../options.ts";
import type { Place } from "../session.ts";
import { modelNamed } from "./changes.ts";
import { AUTO_FLAGS } from "./grammar.ts";
import { withServerPlugin } from "./plugins.ts";
import type { OpenCodeSession } from "./sessions.ts";

const READ_TOOLS = ["read", "glob", "grep", "webfetch", "websearch"];
const NATIVE = {
  switches: AUTO_FLAGS,
  one: "--model -m --agent --variant",
  many: "",
  reserved: "",
  once: "",
};
/** Goes before a leading `/`, since OpenCode runs a command even after a space. The plugin removes it. */
const ESCAPE = "\u2060";

/**
 * Before it loads any plugin, OpenCode installs a package. If an earlier OpenCode exited in the middle
 * of that, it first waits 60 seconds for that one's lock to go stale.
 */
const STEP_MS = 120_000;

type Choices = Partial<
  Pick<OpenCodeSession, "id" | "provider" | "model" | "effort" | "agent" | "isAuto" | "tools">
>;

function script(
  place: Place,
  { id, provider, model, effort, agent, isAuto, tools }: Choices,
): Script {
  const settings: AcpPlan["settings"] = [
    ...agent ? [{ category: "mode", name: "agent", value: agent }] : [],
    ...model ? [{ category: "model", name: "model", value: `${provider}/${model}` }] : [],
    // Left alone, ACP would take the model's first variant.
    { category: "thought_level", name: "variant", value: effort ?? "default", isDefault: !effort },
  ];
  const values = { isHeadless: true, tools, escape: ESCAPE, agentChoosesModel: !model };
  return {
    // ACP always listens. The plugin shuts out whoever finds this password.
    args: ["acp", "--hostname=127.0.0.1", "--no-mdns", `--cwd=${place.cwd}`],
    env: {
      PWD: place.cwd,
      ...withServerPlugin(place, values, { OPENCODE_SERVER_PASSWORD: newId() }),
    },
    stepMs: STEP_MS,
    dialect: new AcpDialect({
      title: "OpenCode",
      cwd: place.cwd,
      resume: id,
      settings,
      approvesAll: isAuto,
      awaits: {
        method: "_baton/loaded",
        otherwise:
          "OpenCode did not load Baton's plugin, so the prompt was not sent. Run `hcn doctor`.",
      },
      asData: (prompt) => prompt.trimStart().startsWith("/") ? ESCAPE + prompt : prompt,
    }),
  };
}

/** The flags of `opencode run` that have a meaning in ACP. */
function nativeOptions(passthrough: readonly string[]): NativeOption[] {
  const { options, prompt } = splitArguments(NATIVE, passthrough);
  const known = `${NATIVE.switches} ${NATIVE.one}`;
  if (prompt === undefined && options.every(([name]) => listed(known, name))) return options;
  throw refuse(
    "unsupported-option",
    "Of OpenCode's own arguments, hcn takes only --model, --variant, --agent and --auto. Set the rest in its config.",
  );
}

function toolsFor(
  access: Access | "native" | undefined,
  saved?: OpenCodeSession,
): string[] | undefined {
  return access === "read" ? READ_TOOLS : saved?.tools;
}

/** A resume has what was saved, unless the command line says otherwise. */
function ordinary(
  { place, resume, saved, access, passthrough, ...run }: OrdinaryRun<OpenCodeSession>,
): Script {
  const options = nativeOptions(passthrough);
  const typed = lastValue("--model -m", options) ??
    (run.provider ? `${run.provider}/${run.model}` : run.model);
  // A session belongs to its folder, and OpenCode would run it there whatever it is told.
  if (saved && saved.cwd !== place.cwd) {
    throw refuse(
      "invalid-option-value",
      `OpenCode runs this session only in ${saved.cwd}. Leave out --cwd, or move it with \`hcom resume ${saved.id} --dir DIR\`.`,
    );
  }
  const effort = lastValue("--variant", options) ?? run.effort;
  return script(place, {
    ...saved,
    id: resume?.id,
    ...(typed !== undefined && { ...modelNamed(typed, saved?.provider), effort: null }),
    ...(effort && { effort }),
    agent: lastValue("--agent", options) ?? saved?.agent,
    isAuto: options.some(([name]) => listed(AUTO_FLAGS, name)),
    tools: toolsFor(access, saved),
  });
}

/** OpenCode has no sandbox, and ACP restores a session's agent and its rules by itself. */
const limits: Limits<OpenCodeSession> = {
  namesAccess: () => false,
  narrowed: (saved) => saved,
  capped: (saved, access) => ({ ...saved, tools: toolsFor(access, saved) }),
  widens: () => false,
};

export const headless: Headless<OpenCodeSession> = {
  limits,
  ordinary,
  lasting: ordinary,

  verified({ saved, restore, place, access, forkAs }) {
    if (restore) {
      throw refuse(
        "unsupported-on-resume",
        `OpenCode saves the agent with the prompt, so ${saved.agent} cannot last for one response only. Nothing was sent. To keep it, run \`hcom resume NAME --agent ${saved.agent}\`.`,
      );
    }
    if (forkAs === undefined) return script(place, { ...saved, tools: toolsFor(access, saved) });
    throw refuse(
      "not-resumable",
      "OpenCode moves a session only in its UI. Use `hcom resume NAME --dir DIR`.",
    );
  },
};
