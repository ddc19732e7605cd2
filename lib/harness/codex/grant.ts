/** The sandbox that a resumed thread gets, and the config that gives it exactly that. */
import type { JsonObject } from "../../system/json.ts";
import type { Access } from "../access.ts";
import type { NativeOption } from "../options.ts";
import { badSettings } from "../saved.ts";
import type { Place } from "../session.ts";
import { type CodexConfig, namesSandbox } from "./config.ts";
import { extraRoots, type Grant } from "./overrides.ts";
import { type Folders, modeSandbox, profileSandbox, tableFor } from "./profiles.ts";
import { contains } from "./reach.ts";
import type { CodexSession } from "./rollout.ts";
import { readOnly, type Sandbox } from "./sandbox.ts";

/** The profile name that is given to recorded rules that had none. */
const RECREATED = "baton-recorded";

export const SANDBOX_MODES: Record<Access, string> = {
  read: "read-only",
  write: "workspace-write",
  full: "danger-full-access",
};

/**
 * The working folder and the folders that were added to a thread, which Codex restores on a resume.
 * A writable folder counts as added if the thread's profile has no rule for it.
 */
function foldersOf({ env, cwd }: Place, settings: JsonObject, sandbox?: Sandbox): Folders {
  const folders = { roots: [cwd], home: env.HOME };
  if (!sandbox || !("rules" in sandbox)) return folders;
  const named = sandbox.mode === "custom"
    ? profileSandbox(sandbox.profile ?? "", settings, folders)
    : undefined;
  const explained = named && "rules" in named ? named.rules : {};
  const added = extraRoots(sandbox.rules, cwd).filter((root) => !(root in explained));
  return { ...folders, roots: [cwd, ...added] };
}

/** The sandbox that Codex itself would choose, for a new thread or for one with this record. */
export function ownChoice(
  place: Place,
  { settings, sandbox: configured }: CodexConfig,
  recorded?: Sandbox,
): Sandbox {
  // Codex restores every kind but a plain `workspace-write`, and a named profile only by its name.
  const isRestored = recorded?.mode === "workspace-write"
    ? recorded.builtIn
    : recorded?.mode !== "custom";
  if (recorded && isRestored) return recorded;
  const folders = foldersOf(place, settings, recorded);
  if (recorded?.mode === "custom") {
    const named = profileSandbox(recorded.profile ?? "", settings, folders);
    if (named) return named;
  }
  return "mode" in configured
    ? modeSandbox(configured.mode, settings, folders)
    : profileSandbox(configured.profile, settings, folders) ?? { mode: "unknown" };
}

function isSame(one: Sandbox, other: Sandbox): boolean {
  return contains(one, other) && contains(other, one);
}

function profileGrant(
  sandbox: Extract<Sandbox, { mode: "custom" }>,
  place: Place,
  settings: JsonObject,
): Grant {
  const { profile = RECREATED, rules, network } = sandbox;
  const folders = foldersOf(place, settings, sandbox);
  const today = profileSandbox(profile, settings, folders);
  if (today && isSame(today, sandbox)) {
    return {
      sandbox,
      config: { default_permissions: profile },
      addedFolders: folders.roots.slice(1),
    };
  }
  // The config's profile is missing or gives other rules today, so its rules are overridden. The
  // name is kept because Codex records it, and would later refuse a name that the config lacks.
  const table = {
    filesystem: tableFor(rules, profile, settings, folders),
    network: { enabled: network },
  };
  return {
    sandbox,
    config: { default_permissions: profile, permissions: { [profile]: table } },
    addedFolders: [],
  };
}

/**
 * The sandbox that `access` names, with the session's added folders. With `read`, the paths that a
 * custom profile denies stay denied.
 */
export function sandboxFor(
  access: Access,
  place: Place,
  config: CodexConfig,
  recorded?: Sandbox,
): Sandbox {
  const before = recorded ?? ownChoice(place, config);
  if (access === "read" && before.mode === "custom") return readOnly(before);
  const added = recorded?.mode === "workspace-write" ? recorded : undefined;
  return modeSandbox(
    SANDBOX_MODES[access],
    config.settings,
    foldersOf(place, config.settings, added),
  );
}

/** How to give a session its sandbox, whatever the config says now. */
export function grantOf(
  { sandbox, cwd, location }: Pick<CodexSession, "sandbox" | "cwd" | "location">,
  place: Place,
  { settings }: CodexConfig,
): Grant {
  if (sandbox.mode === "unknown") {
    throw badSettings(
      location,
      "the sandbox is of a kind that cannot be restored without widening it",
    );
  }
  if (sandbox.mode === "custom") return profileGrant(sandbox, { ...place, cwd }, settings);
  if (sandbox.mode !== "workspace-write") {
    return { sandbox, config: { sandbox_mode: sandbox.mode }, addedFolders: [] };
  }
  const roots = extraRoots(sandbox.rules, cwd);
  if (sandbox.builtIn) {
    return { sandbox, config: { default_permissions: ":workspace" }, addedFolders: roots };
  }
  const table = {
    writable_roots: roots,
    network_access: sandbox.network,
    exclude_slash_tmp: !sandbox.rules[":slash_tmp"],
    exclude_tmpdir_env_var: !sandbox.rules[":tmpdir"],
  };
  return {
    sandbox,
    config: { sandbox_mode: sandbox.mode, sandbox_workspace_write: table },
    addedFolders: [],
  };
}

/**
 * Like {@link grantOf}, for a UI that was launched with `options`. A UI that is resumed with a flag
 * for the `workspace-write` mode can start no turn after it moves to another folder, so that flag
 * is used only when neither the config nor the built-in profile gives the same sandbox.
 */
export function uiGrantOf(
  saved: CodexSession,
  place: Place,
  config: CodexConfig,
  options: readonly NativeOption[],
): Grant {
  const { sandbox, cwd } = saved;
  if (sandbox.mode !== "workspace-write" || sandbox.builtIn) return grantOf(saved, place, config);
  if (!namesSandbox(place, options) && isSame(ownChoice({ ...place, cwd }, config), sandbox)) {
    return { sandbox, config: {}, addedFolders: [] };
  }
  const builtIn = !sandbox.network && ":slash_tmp" in sandbox.rules && ":tmpdir" in sandbox.rules;
  return grantOf({ ...saved, sandbox: { ...sandbox, builtIn } }, place, config);
}
