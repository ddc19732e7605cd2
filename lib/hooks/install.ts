/** The one installer of hooks, behind `foreman hooks add` and `remove`. */
import { readSettings, withHook } from "../harness/hook_settings.ts";
import type { Hooks, TrustChange } from "../harness/hooks.ts";
import { type HarnessName, partOf } from "../harness/registry.ts";
import type { Place } from "../harness/session.ts";
import { replaceFile } from "../system/files.ts";
import { sameJson } from "../system/json.ts";
import { dirname } from "../system/paths.ts";
import { refuse } from "../system/refusal.ts";
import { binFolder } from "../system/self.ts";
import { shellWords } from "../system/text.ts";
import { inLayoutOf } from "./layout.ts";

interface HookChange {
  harness: HarnessName;
  file: string;
  changed: boolean;
  /** What this call did to the harness's trust in this one hook, where it asks for trust. */
  trust?: TrustChange;
}

/** Rewrites the file in its own layout, and says whether that changed anything. */
function edit(
  file: string,
  harness: HarnessName,
  { events }: Hooks,
  adapter: string | undefined,
): boolean {
  const { settings, text } = readSettings(file);
  const next = withHook(settings, harness, events, adapter);
  if (sameJson(next, settings)) return false;
  Deno.mkdirSync(dirname(file), { recursive: true });
  replaceFile(file, inLayoutOf(text, next), 0o600);
  return true;
}

export async function addHook(harness: HarnessName, place: Place): Promise<HookChange> {
  const bin = binFolder();
  if (!bin) {
    throw refuse(
      "hook_not_installed",
      "A hook must not depend on a checkout. Run `deno task install`, then the installed `foreman hooks add`.",
    );
  }
  const hooks = await partOf(harness, "hooks");
  const file = hooks.file(place);
  const changed = edit(file, harness, hooks, shellWords([`${bin}/reset-hook`]));
  return { harness, file, changed, trust: await hooks.trust?.(place, true) };
}

export async function removeHook(harness: HarnessName, place: Place): Promise<HookChange> {
  const hooks = await partOf(harness, "hooks");
  const file = hooks.file(place);
  const trust = await hooks.trust?.(place, false);
  return { harness, file, changed: edit(file, harness, hooks, undefined), trust };
}
