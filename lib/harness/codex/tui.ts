import type { JsonObject } from "../../system/json.ts";
import { resolve } from "../../system/paths.ts";
import { shellWords } from "../../system/text.ts";
import { asData } from "../dialect.ts";
import { listed, type NativeOption, without } from "../options.ts";
import {
  badLaunch,
  hookGroup,
  type Tracking,
  type Tui,
  type TuiCommand,
  type TuiStart,
} from "../tui.ts";
import { hookHash } from "./hook_trust.ts";
import { nativeBinary } from "./launcher.ts";
import { configFlags, modelConfig, permissionConfig } from "./overrides.ts";
import type { CodexSession } from "./rollout.ts";

/** What the session itself records, and so takes the place of the launch's own flags. */
const RECORDED = `-m --model -s --sandbox -a --ask-for-approval --add-dir --approve-for-me --oss
  --local-provider --dangerously-bypass-approvals-and-sandbox --yolo`;
const RECORDED_KEY =
  /^(model|model_reasoning_effort|model_provider|sandbox_\w+|approval\w+|(default_)?permissions)\s*[=.]/;
const FOR_SERVER = "-c --config --enable --disable";
const HOOK_SECONDS = 30;

function setsKey([name, value]: NativeOption, key: RegExp): boolean {
  return listed("-c --config", name) && key.test(value);
}

function unrecorded(options: NativeOption[]): NativeOption[] {
  return without(RECORDED, options).filter((option) => !setsKey(option, RECORDED_KEY));
}

function forServer(options: NativeOption[]): NativeOption[] {
  return options.filter(([name]) => listed(FOR_SERVER, name));
}

async function trackingConfig({ report }: Tracking): Promise<JsonObject> {
  const command = shellWords(report);
  const trusted_hash = await hookHash("session_start", command, HOOK_SECONDS);
  return {
    "hooks.SessionStart": [hookGroup(command, HOOK_SECONDS)],
    "hooks.state": { "/<session-flags>/config.toml:session_start:0:0": { trusted_hash } },
  };
}

async function command(
  { place, saved, fork, options, prompt, tracking }: TuiStart<CodexSession>,
): Promise<TuiCommand> {
  const own = saved ? unrecorded(options) : options;
  const verb = saved ? [fork ? "fork" : "resume"] : [];
  // Naming a model drops a saved null effort, which a resume otherwise restores. A fork restores nothing.
  const model = saved && (fork || saved.effort !== null)
    ? configFlags({ ...modelConfig(saved), ...(!fork && { model_provider: null }) })
    : [];
  const permissions = saved ? configFlags(permissionConfig(saved)) : [];
  const operands = [
    "-C",
    place.cwd,
    "--",
    ...(saved ? [saved.id] : []),
    ...(prompt ? [asData(prompt, "!")] : []),
  ];
  // A shared daemon would keep the thread, and run it with another terminal's environment.
  if (!tracking) {
    return { args: [...verb, "--no-daemon", ...own.flat(), ...model, ...permissions, ...operands] };
  }

  if (own.some((option) => setsKey(option, /^hooks(\.SessionStart)?\s*=/))) {
    throw badLaunch(
      "hcom uses -c hooks.SessionStart itself. Put your own hook in hooks.json, where it still runs.",
    );
  }
  // With --remote, Codex takes extra roots and a resumed thread's permissions only from the server.
  const roots = own.filter(([name]) => name === "--add-dir").map(([, root]) =>
    resolve(place.cwd, root)
  );
  const socket = `${tracking.folder}/codex.sock`;
  return {
    args: [
      ...verb,
      "--remote",
      `unix://${socket}`,
      ...without("--add-dir", own).flat(),
      ...model,
      ...operands,
    ],
    server: {
      socket,
      args: [
        "app-server",
        ...forServer(own).flat(),
        ...configFlags({
          "sandbox_workspace_write.writable_roots": roots.length > 0 ? roots : null,
        }),
        ...permissions,
        ...configFlags(await trackingConfig(tracking)),
        "--listen",
        `unix://${socket}`,
      ],
    },
  };
}

export const tui: Tui<CodexSession> = {
  interface: "codex-cli",
  unwrap: nativeBinary,
  headlessOptions: (options) => forServer(unrecorded(options)),
  command,
  grammar: {
    switches:
      `--strict-config --oss --approve-for-me --dangerously-bypass-approvals-and-sandbox --yolo
      --dangerously-bypass-hook-trust --search --no-alt-screen`,
    one:
      `-c --config --enable --disable -m --model --local-provider -p --profile -s --sandbox --add-dir
      -a --ask-for-approval`,
    many: "-i --image",
    reserved: "-C --cd --remote --remote-auth-token-env --no-daemon --cloud --env --worktree",
    once: "-i --image",
  },
};
