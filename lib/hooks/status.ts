/** Whether a harness would really run the gate. Hooks fail open, so a reset is refused otherwise. */
import { ENVELOPE_PREFIX } from "../harness/envelope_prefix.ts";
import { installedIn, readSettings } from "../harness/hook_settings.ts";
import type { Running } from "../harness/hooks.ts";
import { type HarnessName, partOf } from "../harness/registry.ts";
import type { Place } from "../harness/session.ts";
import { askHarness } from "../harness/short_command.ts";

interface HookStatus {
  harness: HarnessName;
  file: string;
  installed: boolean;
  /** Why it would not run; null if it would. */
  problem: string | null;
}

/**
 * Whether the adapter, the command that the hook runs, reaches a working gate. It is given an empty
 * envelope, which only the gate refuses as `invalid_reset_receipt`.
 */
async function verifies(adapter: string, { env, cwd }: Place): Promise<boolean> {
  const payload = JSON.stringify({ session_id: "check", prompt: `check\n${ENVELOPE_PREFIX} {}` });
  const answer = await askHarness(
    "/bin/sh",
    ["-c", `printf %s "$0" | ${adapter}`, payload],
    env,
    cwd,
  );
  return answer?.includes("(invalid_reset_receipt)") === true;
}

export async function hookStatus(
  harness: HarnessName,
  place: Place,
  running?: Running,
): Promise<HookStatus> {
  const hooks = await partOf(harness, "hooks");
  const found = await hooks.find(place, running);
  const file = hooks.file(place);
  const installed = "adapter" in found || installedIn(readSettings(file).settings) !== undefined;
  const status = { harness, file, installed };
  if ("problem" in found) return { ...status, problem: found.problem };
  const works = await verifies(found.adapter, place);
  return { ...status, problem: works ? null : `${found.adapter} is missing or cannot verify` };
}
