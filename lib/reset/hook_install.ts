/** `foreman hooks add` and `remove`. */
import { configServer, promptHooks, setTrust, willRun } from "../harness/codex/hook_list.ts";
import type { RuntimeName } from "../harness/runtime.ts";
import { RUNTIMES } from "../harness/runtimes.ts";
import type { Place } from "../harness/session.ts";
import { ifPresent, replaceFile } from "../system/files.ts";
import { asObject, isObject, type JsonObject, parseObject, sameJson } from "../system/json.ts";
import { isBlank } from "../system/lines.ts";
import { dirname } from "../system/paths.ts";
import { binFolder } from "../system/self.ts";
import { decode, shellWords } from "../system/text.ts";
import { eventsFor, installedCommand, withHook } from "./hook_settings.ts";
import { refuse } from "./reasons.ts";

export interface HookChange {
  harness: RuntimeName;
  file: string;
  changed: boolean;
  /** Codex only: whether this call granted or withdrew trust for this one hook. */
  trust?: "granted" | "withdrawn" | "unchanged";
}

/** A file that cannot be understood is never rewritten. */
export function readSettings(file: string): { settings: JsonObject; text: string } {
  const bytes = ifPresent(() => Deno.readFileSync(file)) ?? new Uint8Array();
  const settings = isBlank(bytes.filter((byte) => byte !== 10)) ? {} : parseObject(bytes);
  const { hooks = {} } = settings ?? {};
  if (
    settings && isObject(hooks) &&
    eventsFor("claude").every((event) => Array.isArray(asObject(hooks)[event] ?? []))
  ) {
    return { settings, text: decode(bytes) };
  }
  throw refuse(
    "settings_unusable",
    `${file} is not plain UTF-8 JSON with lists of hooks (a comment or a trailing comma?). It was left as it is. Mend it, then try again.`,
  );
}

function edit(file: string, runtime: RuntimeName, adapter: string | undefined): boolean {
  const { settings, text } = readSettings(file);
  const next = withHook(settings, runtime, adapter);
  if (sameJson(next, settings)) return false;
  const written = JSON.stringify(next, null, /^[ \t]+(?=")/m.exec(text)?.[0] ?? 2) + "\n";
  Deno.mkdirSync(dirname(file), { recursive: true });
  replaceFile(file, text.includes("\r\n") ? written.replaceAll("\n", "\r\n") : written, 0o600);
  return true;
}

async function changeTrust(place: Place, trusted: boolean): Promise<HookChange["trust"]> {
  await using server = await configServer(place);
  if (!server && trusted) {
    throw refuse(
      "hook_not_installed",
      "The hook is written, but Codex is not on PATH to trust it. Install Codex, then run this again.",
    );
  }
  const file = RUNTIMES.codex.hooksFile(place);
  const paths: unknown[] = [file, ifPresent(() => Deno.realPathSync(file))];
  // Only the entry in the user's own file: a project could ship one that looks like it.
  const ours = server &&
    (await promptHooks(server, place.cwd)).find((hook) =>
      installedCommand(hook) && hook.source === "user" && paths.includes(hook.sourcePath)
    );
  if (!ours && trusted) {
    throw refuse(
      "hook_not_installed",
      `Codex does not load ${file}. Check that its hooks feature is on.`,
    );
  }
  if (!server || !ours || willRun(ours) === trusted) return "unchanged";
  await setTrust(server, ours, trusted);
  return trusted ? "granted" : "withdrawn";
}

export async function addHook(harness: RuntimeName, place: Place): Promise<HookChange> {
  const bin = binFolder();
  if (!bin) {
    throw refuse(
      "hook_not_installed",
      "A hook must not depend on a checkout. Run `deno task install`, then the installed `foreman hooks add`.",
    );
  }
  const file = RUNTIMES[harness].hooksFile(place);
  const changed = edit(file, harness, shellWords([`${bin}/reset-hook`]));
  return {
    harness,
    file,
    changed,
    ...(harness === "codex" && { trust: await changeTrust(place, true) }),
  };
}

export async function removeHook(harness: RuntimeName, place: Place): Promise<HookChange> {
  const file = RUNTIMES[harness].hooksFile(place);
  const trust = harness === "codex" && { trust: await changeTrust(place, false) };
  return { harness, file, changed: edit(file, harness, undefined), ...trust };
}
