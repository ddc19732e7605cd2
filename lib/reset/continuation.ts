/** Writes the continuation: the prompt that tells an agent how to go on after a reset. */
import { recordOf } from "../agent/lookup.ts";
import type { Ledger } from "../foreman/ledger.ts";
import type { Reset, Stow } from "../foreman/model.ts";
import { ENVELOPE_PREFIX } from "../harness/envelope_prefix.ts";
import { partOf } from "../harness/registry.ts";
import type { LaunchedUi } from "../live/launched_ui.ts";
import { which } from "../system/executable.ts";
import { selfCommand } from "../system/self.ts";
import { shellWords, visible, visibleLine } from "../system/text.ts";
import { envelopeLine } from "./envelope.ts";

const OPENING =
  "Your context was reset as planned, so the earlier conversation is gone on purpose.";

/**
 * The shell text that runs `foreman`. It is the bare name if PATH leads to this install, since a
 * harness's allow rule matches that name.
 */
function foremanCommand(): string {
  const own = selfCommand("foreman");
  const onPath = which("foreman", Deno.env.toObject(), "/");
  return onPath && Deno.realPathSync(onPath) === own[0] ? "foreman" : shellWords(own);
}

/**
 * The prompt that tells a cleared agent how to go on. `foreman` is the shell text that runs that
 * command.
 */
function instructions(
  foreman: string,
  pane: string,
  stow: string,
  hasGoal: boolean,
): string {
  const where = `--pane ${pane} --stow ${stow}`;
  const steps = [
    `Read your stow, then every file that it requires: ${foreman} show ${where}`,
    `Read the state of this reset: ${foreman} reset-status ${where}`,
    hasGoal
      ? `Once you have read the stow's scope and holds, finish the goal transfer: ${foreman} reset-reconcile ${where} --outcome delivered` +
        "\n   Never create the goal by hand, and dispatch no work while its phase is not verified."
      : `Only if that state is interrupted or failed, record that you are back: ${foreman} reset-reconcile ${where} --outcome delivered`,
    `Confirm your binding: ${foreman} bind --pane ${pane}`,
    "Look over the holds, pending events and unsettled resets that the first command listed.",
    "Resume a hold only when its condition is met. Questions for the user remain open.",
    "Take the next step that the stow names.",
  ];
  return [
    OPENING,
    "Your task, its scope and its limits are unchanged. Do these in order:",
    ...steps.map((step, at) => `${at + 1}. ${step}`),
  ].join("\n");
}

/**
 * The prompt that gives a cleared agent its handoff. The gate compares the prompt exactly, so tabs
 * and control characters, which a paste or a harness could alter, are replaced.
 */
function withHandoff(
  capture: string,
  { author, session, location }: NonNullable<Stow["handoff"]>,
  { folder, permissions }: { folder: string; permissions?: string | null },
): string {
  const text = visible(capture.replaceAll("\r\n", "\n")).replaceAll("\t", "    ").split("\n")
    .map((line) => line.startsWith(ENVELOPE_PREFIX) ? ` ${line}` : line).join("\n");
  const writer = author === "agent" ? "you" : "the user";
  const mode = permissions ? `, in ${visibleLine(permissions)} mode` : "";
  const file = location ? `, saved in ${visibleLine(location)}` : "";
  return [
    OPENING,
    `Your task, its scope and its limits are unchanged. Go on from this handoff, which ${writer} wrote.`,
    `You work in ${visibleLine(folder)}${mode}.`,
    `If you must look back, the earlier session is ${session}${file}.`,
    `<handoff>\n${text}\n</handoff>`,
  ].join("\n");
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
