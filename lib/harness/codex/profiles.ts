/** Converts between sandboxes and the config's permission profiles and sandbox modes. Pure. */
import { asList, asObject, isObject, type JsonObject } from "../../system/json.ts";
import { expandPath, resolve } from "../../system/paths.ts";
import { leastAccess } from "./reach.ts";
import type { Rules, Sandbox } from "./sandbox.ts";

/** The folders that a sandbox's relative rules start from. */
export interface Folders {
  /** The working folder, and then each added one. */
  roots: string[];
  home: string | undefined;
}

const WORKSPACE_RULES: JsonObject = {
  ":root": "read",
  ":slash_tmp": "write",
  ":tmpdir": "write",
  ":workspace_roots": { ".": "write" },
};

/**
 * Each rule of a `filesystem` table: its keys there, the paths that it stands for, and its access.
 */
function* entriesOf(
  filesystem: JsonObject,
  { roots, home }: Folders,
): Generator<{ key: string; below?: string; paths: string[]; access: string }> {
  for (const [key, value] of Object.entries(filesystem)) {
    const bases = /^:(workspace|project)_roots$/.test(key)
      ? roots
      : [key.startsWith(":") ? key : expandPath("/", key, home)];
    for (const [below, access] of Object.entries(isObject(value) ? value : { ".": value })) {
      if (typeof access !== "string") continue;
      // A base such as `:tmpdir` is a name of Codex's own, and gets no leading slash.
      const paths = bases.map((base) =>
        resolve("/", base, `./${below}`).slice(base.startsWith(":") ? 1 : 0)
      );
      yield {
        key,
        below: isObject(value) ? below : undefined,
        paths,
        access: access === "none" ? "deny" : access,
      };
    }
  }
}

function rulesOf(filesystem: JsonObject, folders: Folders): Rules {
  return Object.fromEntries(
    entriesOf(filesystem, folders).flatMap(({ paths, access }) =>
      paths.map((path) => [path, access])
    ),
  );
}

/** A profile and those that it extends, the most basic first. Undefined if one is missing. */
function ancestry(
  name: string,
  profiles: JsonObject,
  seen: string[] = [],
): JsonObject[] | undefined {
  if (name === ":read-only") return [{ filesystem: { ":root": "read" } }];
  if (name === ":workspace") return [{ filesystem: WORKSPACE_RULES }];
  const profile = profiles[name];
  if (!isObject(profile) || seen.includes(name)) return undefined;
  const parents = typeof profile.extends === "string"
    ? ancestry(profile.extends, profiles, [...seen, name])
    : [];
  return parents && [...parents, profile];
}

function withOwnRoots(chain: JsonObject[], folders: Folders): Folders {
  const own = Object.entries(Object.assign({}, ...chain.map((profile) => profile.workspace_roots)))
    .flatMap(([root, enabled]) => enabled ? expandPath(folders.roots[0], root, folders.home) : []);
  return { ...folders, roots: [...folders.roots, ...own] };
}

/**
 * The `filesystem` table that makes a profile give `wanted`. Codex merges this table with the
 * profile's own, so it overrides each of the profile's rules. A pattern can only deny, and stays a
 * denial.
 */
export function tableFor(
  wanted: Rules,
  name: string,
  settings: JsonObject,
  folders: Folders,
): JsonObject {
  const chain = ancestry(name, asObject(settings.permissions)) ?? [];
  const table: JsonObject = { ...wanted };
  const all = withOwnRoots(chain, folders);
  for (const { filesystem } of chain) {
    for (const { key, below, paths } of entriesOf(asObject(filesystem), all)) {
      const access = leastAccess(wanted, paths);
      table[key] = below === undefined ? access : { ...asSubtable(table[key]), [below]: access };
    }
  }
  return table;
}

/** A rule as a table of subpaths, in which `.` stands for the path itself. */
function asSubtable(rule: unknown): JsonObject {
  if (isObject(rule)) return rule;
  return rule ? { ".": rule } : {};
}

/**
 * The sandbox that a permission profile gives today. Undefined if the config does not define it.
 */
export function profileSandbox(
  name: string,
  settings: JsonObject,
  folders: Folders,
): Sandbox | undefined {
  if (name === ":danger-full-access") return { mode: "danger-full-access" };
  if (name === ":read-only") return { mode: "read-only" };
  const chain = ancestry(name, asObject(settings.permissions));
  if (!chain) return undefined;
  const all = withOwnRoots(chain, folders);
  const rules: Rules = Object.assign(
    {},
    ...chain.map(({ filesystem }) => rulesOf(asObject(filesystem), all)),
  );
  const networkTable: JsonObject = Object.assign({}, ...chain.map(({ network }) => network));
  const network = networkTable.enabled === true;
  return name === ":workspace"
    ? { mode: "workspace-write", rules, network, builtIn: true }
    : { mode: "custom", rules, network, profile: name };
}

/** The sandbox that a `sandbox_mode` gives today. */
export function modeSandbox(mode: string, settings: JsonObject, folders: Folders): Sandbox {
  if (mode === "read-only" || mode === "danger-full-access") return { mode };
  if (mode !== "workspace-write") return { mode: "unknown" };
  const table = asObject(settings.sandbox_workspace_write);
  const roots = [...folders.roots, ...asList(table.writable_roots).map(String)];
  const rules = rulesOf(WORKSPACE_RULES, { ...folders, roots });
  if (table.exclude_slash_tmp) delete rules[":slash_tmp"];
  if (table.exclude_tmpdir_env_var) delete rules[":tmpdir"];
  return { mode, rules, network: table.network_access === true, builtIn: false };
}
