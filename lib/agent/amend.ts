/** Applies what a command line changes to the session and the profile that it continues. */
import { rebased } from "../harness/changes.ts";
import type { NativeOption } from "../harness/options.ts";
import { type HarnessName, partOf } from "../harness/registry.ts";
import { isSetting, type SavedSession } from "../harness/saved.ts";
import type { Env } from "../system/environment.ts";
import { exists, realFolder } from "../system/files.ts";
import { refuse } from "../system/refusal.ts";
import type { Profile } from "./model.ts";

/** What `resume`, `fork` and `ask` may change. */
export interface Amendment {
  model?: string;
  effort?: string;
  folder?: string;
  /** The value of each permission flag that was given, by the flag's name. */
  permissions?: Record<string, string>;
  /**
   * Permissions that are wider than the session's own last for only one response, as in `hcom ask`.
   */
  isOneResponse?: boolean;
}

/** One setting that a command line has changed. */
export interface Changed {
  setting: "model" | "effort" | "permissions" | "folder";
  from: string | null;
  to: string | null;
  note?: string;
}

interface Amended {
  saved: SavedSession;
  profile: Profile;
  changed: Changed[];
}

export function changesAnything({ model, effort, folder, permissions = {} }: Amendment): boolean {
  return (model ?? effort ?? folder ?? Object.keys(permissions)[0]) !== undefined;
}

/** The real folder that an agent goes on in. `own` is the one that its session or its record has. */
export function folderFor(name: string, own: string, { folder }: Amendment): string {
  const real = realFolder(folder ?? own);
  if (real) return real;
  throw folder === undefined
    ? refuse(
      "not-resumable",
      `The session's folder, ${own}, is gone. Name another with \`hcom resume ${name} --dir DIR\`.`,
    )
    : refuse(
      "cwd-refused",
      `${folder || "An empty path"} is not a folder. Create it, or pass another --dir.`,
    );
}

/**
 * The options after a move of the folder. A path is rewritten if it now exists only in the new
 * folder.
 */
export function movedOptions(options: NativeOption[], from: string, to: string): NativeOption[] {
  const moved = (value: string): string => {
    const path = rebased(value, from, to);
    return path !== value && !exists(value) && exists(path) ? path : value;
  };
  return options.map(([name, ...values]) => [name, ...values.map(moved)]);
}

/**
 * Returns the session, the profile and the folder with the amendment applied, and what it changed.
 */
export async function amend(
  harness: HarnessName,
  { saved: found, profile: own }: Omit<Amended, "changed">,
  amendment: Amendment,
  { name, env }: { name: string; env: Env },
): Promise<Amended & { cwd: string }> {
  const { model, effort, permissions = {}, isOneResponse } = amendment;
  const before = { ...found, ...own.ownPermissions };
  const ownFolder = before.cwd === own.movedFrom ? own.directory : before.cwd;
  const cwd = folderFor(name, ownFolder, amendment);
  const isMoved = cwd !== realFolder(before.cwd);
  if (!isMoved && !changesAnything(amendment)) {
    return { saved: before, profile: own, changed: [], cwd };
  }
  if (![model, effort].every((value) => value === undefined || isSetting(value))) {
    throw refuse("invalid-request", "--model and --effort each need a name.");
  }

  const changes = await partOf(harness, "changes");
  const saved = { ...before };
  const profile = { ...own };
  const changed: Changed[] = [];
  if (isMoved) {
    profile.options = movedOptions(own.options, ownFolder, cwd);
    profile.movedFrom = before.cwd;
  }
  const setting = { place: { env, cwd }, options: profile.options };
  if (isMoved) Object.assign(saved, changes.folder?.(before, setting), { cwd });
  const forks = isMoved && changes.movesByFork && !before.isCleared;
  if (forks) profile.basis = { id: before.id, location: before.location, forkedAt: Date.now() };
  if (forks || cwd !== realFolder(ownFolder)) {
    const note = forks ? "as a fork, since this harness cannot move a session" : undefined;
    changed.push({ setting: "folder", from: ownFolder, to: cwd, note });
  }

  if ((model ?? effort) !== undefined) {
    Object.assign(saved, changes.model(saved, amendment, setting));
    for (const key of ["model", "effort"] as const) {
      if (saved[key] !== before[key]) {
        changed.push({ setting: key, from: before[key], to: saved[key] });
      }
    }
  }

  let lasting = own.settings?.permissions;
  for (const [flag, value] of Object.entries(permissions)) {
    if (flag !== changes.permissions?.flag) {
      const instead = changes.permissions ? `Use --${changes.permissions.flag}.` : "Leave it out.";
      throw refuse(
        "invalid-request",
        `${name} runs ${harness}, which has no --${flag}. ${instead}`,
      );
    }
    const { fields, isWider } = changes.permissions.change(saved, value, setting);
    const isLent = isWider && isOneResponse;
    const replaced = Object.entries(saved).filter(([key]) => key in fields);
    profile.ownPermissions = isLent ? { ...fields, ...Object.fromEntries(replaced) } : null;
    Object.assign(saved, fields);
    if (!isLent) lasting = saved.access.split(",")[0];
    const note = isLent ? "for this response only" : undefined;
    changed.push({ setting: "permissions", from: before.access, to: saved.access, note });
  }
  // Without a UI no new settings are reported, so the last report is updated here. Otherwise the
  // next resume would apply that report and undo the change.
  profile.settings = own.settings && {
    ...own.settings,
    ...(saved.provider && { provider: saved.provider }),
    model: saved.model,
    effort: saved.effort,
    permissions: lasting,
  };
  return { saved, profile, changed, cwd };
}

export function described({ setting, from, to, note }: Changed): string {
  return `${setting}: ${from ?? "default"} -> ${to ?? "default"}${note ? ` (${note})` : ""}`;
}
