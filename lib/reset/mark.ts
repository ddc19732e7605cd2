/**
 * The resets that a launcher asks for by itself: finishing one that a crash cut off, and starting
 * one at the mark, which is the size of context that `--reset-at` names.
 */
import type { AgentRecord } from "../agent/model.ts";
import { markOf } from "../agent/resetting.ts";
import type { Ledger } from "../foreman/ledger.ts";
import { partOf } from "../harness/registry.ts";
import type { Env } from "../system/environment.ts";
import { reasonOf, refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { turnOff } from "./ending.ts";
import { finishLaunched, ledgerOf, openReset, scheduleLaunched } from "./launched.ts";
import { hasWorker } from "./workers.ts";

/** Refusals whose cause goes away by itself, so they do not turn `--reset-at` off. */
const TEMPORARY = [
  "not-watched",
  "reset_unsettled",
  "reset_busy",
  "startup_claim_pending",
  "state-busy",
];

/** The tokens of the first request since the last reset, if the agent is still in that session. */
async function tokensAtStart(
  ledger: Ledger | undefined,
  { tool, sessionId: id, sessionFile: location }: AgentRecord,
): Promise<number> {
  if (!id || !location || !ledger?.all("reset").some(({ accepted }) => accepted?.session === id)) {
    return 0;
  }
  const { entries } = (await partOf(tool, "conversation")).since({ id, location }, 0);
  const { inputTokens = 0, cacheReadTokens = 0, cacheWriteTokens = 0, inputIncludesCache } =
    entries.find((entry) => entry.kind === "usage") ?? {};
  return inputTokens + (inputIncludesCache ? 0 : cacheReadTokens + cacheWriteTokens);
}

export async function resetIfDue(store: Store, agent: AgentRecord, env: Env): Promise<void> {
  const ledger = ledgerOf(store, agent);
  const open = openReset(ledger);
  if (ledger && open) {
    if (!hasWorker(open)) await finishLaunched(ledger, agent, open, env);
    return;
  }
  if (!agent.resetAt || agent.resetOff) return;
  const mark = markOf(agent.resetAt, agent.context?.window);
  if (!mark) return;
  try {
    if (await tokensAtStart(ledger, agent) >= mark) {
      throw refuse(
        "mark_too_low",
        `Its new context started past ${agent.resetAt}. Set a higher mark with \`hcom stop ${agent.name} && hcom resume ${agent.name} --reset-at MARK\`.`,
      );
    }
    await scheduleLaunched(store, agent, { env, isAtMark: true });
  } catch (error) {
    if (!TEMPORARY.includes(reasonOf(error))) turnOff(store, agent, error);
  }
}
