/** The prompt that follows a reset. */
import { recordOf } from "../agent/lookup.ts";
import type { Ledger } from "../foreman/ledger.ts";
import type { Reset } from "../foreman/model.ts";
import { partOf } from "../harness/registry.ts";
import type { LaunchedUi } from "../live/launched_ui.ts";
import { which } from "../system/executable.ts";
import { selfCommand } from "../system/self.ts";
import { shellWords } from "../system/text.ts";
import { envelopeLine, instructions, OPENING, withHandoff } from "./envelope.ts";

/** The bare name where it is ours, since that is what a harness's allow rule names. */
function foremanCommand(): string {
  const own = selfCommand("foreman");
  const onPath = which("foreman", Deno.env.toObject(), "/");
  return onPath && Deno.realPathSync(onPath) === own[0] ? "foreman" : shellWords(own);
}

export function continuationOf(
  ledger: Ledger,
  { id, origin, foreground, host_goal }: Reset,
): string {
  const { capture, handoff } = ledger.need("stow", id);
  const text = handoff
    ? withHandoff(capture, handoff, {
      folder: origin.cwd,
      permissions: recordOf(ledger.store, origin.principal ?? "")?.settings?.permissions,
    })
    : instructions(foremanCommand(), origin.pane?.id ?? "", id, Boolean(host_goal?.server));
  const envelope = {
    foreground: foreground ?? [],
    session: origin.session,
    state: ledger.store.path,
    stow: id,
  };
  return `${text}\n${envelopeLine(envelope)}`;
}

/** Whether the conversation that the agent has now was given a continuation. */
export async function hasContinuation(
  { agent: { tool, sessionId: id, sessionFile: location } }: LaunchedUi,
): Promise<boolean> {
  if (!id || !location) return false;
  const { entries } = (await partOf(tool, "conversation")).since({ id, location }, 0);
  return entries.some((entry) => entry.kind === "prompt" && entry.text.includes(OPENING));
}
