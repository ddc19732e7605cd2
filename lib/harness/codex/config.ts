/**
 * Reads Codex's config files and flags, and merges them in the order that Codex does. No process is
 * started, so a preview can show the real command and a launch does not wait. The tests compare the
 * result with what the real Codex does.
 */
import { ifPresent } from "../../system/files.ts";
import { checkoutOf } from "../../system/git.ts";
import { asObject, asText, isObject, type JsonObject } from "../../system/json.ts";
import { dirname, expandPath } from "../../system/paths.ts";
import { messageOf, refuse } from "../../system/refusal.ts";
import { decode } from "../../system/text.ts";
import { parseToml } from "../../system/toml.ts";
import { lastValue, listed, type NativeOption } from "../options.ts";
import type { Place } from "../session.ts";
import { codexHome } from "./store.ts";

export interface CodexConfig {
  /** Every layer, merged. */
  settings: JsonObject;
  /** The sandbox of a new thread: a `sandbox_mode`, or the name of a permission profile. */
  sandbox: { mode: string } | { profile: string };
  /** The file that `--profile` names, and the layers that outrank it. */
  profile?: { path: string; settings: JsonObject; outrankedBy: JsonObject };
}

/** Codex does not let a project choose where requests go, or what runs outside the sandbox. */
const NOT_FOR_PROJECTS = /^(model_providers?|\w+_base_url|notify|otel|profiles?)$/;
/** The keys whose relative paths start at the folder of their file. */
const PATH_KEY = /^(writable_roots|path|\w+_(file|path|dir|home|json))$/;
/** The tables whose keys are the user's own names. */
const FREE_FORM = /^(env|set|\w*headers|query_params)$/;

function merge(lower: JsonObject, upper: JsonObject): JsonObject {
  const merged = { ...lower };
  for (const [key, value] of Object.entries(upper)) {
    merged[key] = isObject(value) ? merge(asObject(lower[key]), value) : value;
  }
  return merged;
}

function withFullPaths(value: unknown, key: string, full: (path: string) => string): unknown {
  if (typeof value === "string") return PATH_KEY.test(key) ? full(value) : value;
  if (Array.isArray(value)) return value.map((item) => withFullPaths(item, key, full));
  if (!isObject(value) || FREE_FORM.test(key)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [name, withFullPaths(item, name, full)]),
  );
}

function readLayer(path: string, { env }: Place): JsonObject | undefined {
  try {
    const bytes = ifPresent(() => Deno.readFileSync(path));
    const full = (relative: string): string => expandPath(dirname(path), relative, env.HOME);
    return bytes && asObject(withFullPaths(parseToml(decode(bytes)), "", full));
  } catch (error) {
    throw refuse(
      "settings-unavailable",
      `${path} cannot be read: ${messageOf(error)}. Mend it, then try again.`,
    );
  }
}

/** `-c a.b=VALUE` as a table. As in Codex, a value that is not TOML is text. */
function override(assignment: string): JsonObject {
  const [key, text = ""] = assignment.split(/=(.*)/s, 2);
  let value: unknown;
  try {
    value = parseToml(`value = ${text}`).value;
  } catch {
    value = text.trim().replace(/^["']+|["']+$/g, "");
  }
  return asObject(key.trim().split(".").reduceRight((inner, name) => ({ [name]: inner }), value));
}

/** What one flag means, as config. */
function flagLayer([name, value]: NativeOption): JsonObject {
  if (listed("-c --config", name)) return override(value);
  if (listed("--enable --disable", name)) return { features: { [value]: name === "--enable" } };
  if (listed("-s --sandbox", name)) return { sandbox_mode: value };
  if (listed("-a --ask-for-approval", name)) return { approval_policy: value };
  if (listed("--yolo --dangerously-bypass-approvals-and-sandbox", name)) {
    return { sandbox_mode: "danger-full-access", approval_policy: "never" };
  }
  return name === "--approve-for-me"
    ? { sandbox_mode: "workspace-write", approval_policy: "on-request" }
    : {};
}

function choosesSandbox(layer: JsonObject): boolean {
  return "default_permissions" in layer || "sandbox_mode" in layer;
}

/**
 * The sandbox that the highest layer chooses. Within one layer a permission profile beats a mode.
 * If no layer chooses, it depends on whether the folder has a trust level.
 */
function sandboxOf(
  layers: JsonObject[],
  settings: JsonObject,
  hasTrustLevel: boolean,
): CodexConfig["sandbox"] {
  const { default_permissions: profile, sandbox_mode: mode } = layers.findLast(choosesSandbox) ??
    {};
  if (profile !== undefined) return { profile: String(profile) };
  if (mode !== undefined) return { mode: String(mode) };
  if (!hasTrustLevel) return { profile: ":read-only" };
  return settings.sandbox_workspace_write ? { mode: "workspace-write" } : { profile: ":workspace" };
}

function profilePath(place: Place, options: readonly NativeOption[]): string | undefined {
  const name = lastValue("-p --profile", options);
  return name === undefined ? undefined : `${codexHome(place)}/${name}.config.toml`;
}

/** What these options alone set. */
export function flagSettings(options: readonly NativeOption[]): JsonObject {
  return options.map(flagLayer).reduce(merge, {});
}

/** Whether these options, or the profile that they name, choose a sandbox. */
export function namesSandbox(place: Place, options: readonly NativeOption[]): boolean {
  const path = profilePath(place, options);
  const profile = path === undefined ? undefined : readLayer(path, place);
  return [...options.map(flagLayer), profile ?? {}].some(choosesSandbox);
}

/** The config that Codex would have in this place, if it were started with these options. */
export function readConfig(place: Place, options: readonly NativeOption[] = []): CodexConfig {
  const home = codexHome(place);
  const read = (path: string): JsonObject => readLayer(path, place) ?? {};
  const path = profilePath(place, options);
  const profile = path === undefined ? {} : read(path);
  const own = [read("/etc/codex/config.toml"), read(`${home}/config.toml`), profile];
  // A dedicated flag such as `--sandbox` beats `-c` in any position, so the `-c` flags go first.
  const isOverride = ([name]: NativeOption): number => Number(listed("-c --config", name));
  const fromCwd = (relative: string): string => expandPath(place.cwd, relative, place.env.HOME);
  const flags = options.toSorted((a, b) => isOverride(b) - isOverride(a))
    .map((option) => asObject(withFullPaths(flagLayer(option), "", fromCwd)));
  const { folders, main } = checkoutOf(place.cwd) ?? { folders: [place.cwd], main: place.cwd };
  const projects = asObject([...own, ...flags].reduce(merge).projects);
  const trustOf = (folder: string): string | undefined =>
    [folder, folders[0], main].map((key) => asText(asObject(projects[key]).trust_level))
      .find(Boolean);
  const project = folders
    .filter((folder) => trustOf(folder) === "trusted" && `${folder}/.codex` !== home)
    .map((folder) => Object.entries(read(`${folder}/.codex/config.toml`)))
    .map((entries) => Object.fromEntries(entries.filter(([key]) => !NOT_FOR_PROJECTS.test(key))));
  const upper = [...project, ...flags, read("/etc/codex/managed_config.toml")];
  const settings = [...own, ...upper].reduce(merge);
  return {
    settings,
    sandbox: sandboxOf([...own, ...upper], settings, trustOf(place.cwd) !== undefined),
    profile: path === undefined
      ? undefined
      : { path, settings: profile, outrankedBy: upper.reduce(merge) },
  };
}

/** Whether a new thread runs with no sandbox. */
export function hasFullAccess({ sandbox }: CodexConfig): boolean {
  return "mode" in sandbox
    ? sandbox.mode === "danger-full-access"
    : sandbox.profile === ":danger-full-access";
}

/** Whether a new thread has full access and never asks. */
export function isUnattended(config: CodexConfig): boolean {
  return hasFullAccess(config) && config.settings.approval_policy === "never";
}
