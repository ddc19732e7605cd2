/**
 * A UI that resumed or forked over `--remote` takes no permission flag, so the thread that follows
 * its `/clear` has the permissions of the config files.
 */
import { ifPresent } from "../../system/files.ts";
import { asList, asObject, type JsonObject } from "../../system/json.ts";
import type { RpcClient } from "../../system/rpc_client.ts";
import { decode } from "../../system/text.ts";
import { optionValue } from "../options.ts";

const SETTING = /^\s*["']?(approval_policy|sandbox_mode|default_permissions)["']?\s*[=.](.*)/gm;

/** The server cannot be given a profile, so its few keys are read here. An odd value grants nothing. */
export function profilePermissions(toml: string): JsonObject {
  const [top] = toml.split(/^\s*\[/m, 1);
  return Object.fromEntries(
    [...top.matchAll(SETTING)].map(([, key, value]) => [
      key,
      /^\s*(["'])([\w:-]+)\1\s*(#|$)/.exec(value)?.[2] ?? "other",
    ]),
  );
}

/** Whether the config files alone give a new thread full access and policy `never`. */
export async function configIsUnattended(
  client: RpcClient,
  cwd: string,
  profile: JsonObject = {},
): Promise<boolean> {
  const { layers } = await client.call("config/read", { cwd, includeLayers: true });
  // The strongest layer comes first, and a profile lies on top of the user's.
  const files = asList(layers).map(asObject).flatMap(({ name, config, disabledReason }) => {
    const { type } = asObject(name);
    if (type === "sessionFlags" || disabledReason) return [];
    return type === "user" ? [profile, config] : [config];
  });
  const merged: JsonObject = Object.assign({}, ...files.reverse());
  const sandboxes = [merged.default_permissions, merged.sandbox_mode && `:${merged.sandbox_mode}`]
    .filter(Boolean);
  return merged.approval_policy === "never" && sandboxes.length > 0 &&
    sandboxes.every((sandbox) => sandbox === ":danger-full-access");
}

/** Whether `/clear` would take those permissions from the UI that has this command line. */
export async function clearRestricts(
  client: RpcClient,
  [, verb, ...rest]: readonly string[],
  { home, cwd }: { home: string; cwd: string },
): Promise<boolean> {
  if (!["resume", "fork"].includes(verb) || !optionValue(rest, "--remote")) return false;
  const name = optionValue(rest, "--profile", "-p");
  const file = name && ifPresent(() => Deno.readFileSync(`${home}/${name}.config.toml`));
  return !await configIsUnattended(client, cwd, file ? profilePermissions(decode(file)) : {});
}
