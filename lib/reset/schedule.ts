/**
 * `foreman reset`: makes every check that it can before the context is cleared, then starts the
 * deliverer.
 */
import { Ledger } from "../foreman/ledger.ts";
import type { Binding, Reset } from "../foreman/model.ts";
import { callerBinding, launchOf, principalOf } from "../foreman/owner.ts";
import { assertReady } from "../foreman/stow.ts";
import { assertAtRest } from "../foreman/supervision.ts";
import { findCaller, isServer } from "../harness/caller.ts";
import type { Running } from "../harness/hooks.ts";
import { partOf, supports } from "../harness/registry.ts";
import { inputBox } from "../harness/screen.ts";
import type { Receipt, ResetRequest, Servers } from "../harness/server.ts";
import { hookStatus } from "../hooks/status.ts";
import type { Env } from "../system/environment.ts";
import type { ProcessId } from "../system/platform/platform.ts";
import { environmentOf, sameProcess } from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import { selfCommand } from "../system/self.ts";
import { stateFolder, type Store } from "../system/store.ts";
import { visibleLine } from "../system/text.ts";
import { openPane } from "../terminal/open.ts";
import { assertSettled, begin, goalRequest, prepareLaunched } from "./begin.ts";
import { finalize } from "./recovery.ts";
import { hasWorker } from "./workers.ts";

/**
 * Answers a repeated `foreman reset` with the reset that its stow already has. It starts nothing.
 */
function replay(ledger: Ledger, earlier: Reset): Reset {
  const reset = finalize(ledger, earlier.id);
  if (reset.status === "scheduled") {
    throw refuse("startup_claim_pending", "This reset's deliverer is starting. End your turn.");
  }
  if (["delivering", "delivered", "reconciled"].includes(reset.status)) return reset;
  throw refuse(
    "reset_ended",
    `The reset for stow ${reset.id} has ended (${reset.status}), and is never run again. See \`foreman reset-status --stow ${reset.id}\`.`,
  );
}

/** Refuses unless the bound pane still shows the bound session. Returns its harness's process. */
async function checkPane(store: Store, binding: Binding): Promise<ProcessId> {
  const { pane, runtime, session, process, principal } = binding;
  if (!pane) throw refuse("pane_required", "This agent has no pane. Use `hcom reset`.");
  const terminal = openPane(pane);
  const { agent, hint, screen } = await terminal.look();
  if (agent?.name !== runtime) {
    throw refuse(
      "foreground_replaced",
      `${runtime} is not in the foreground of pane ${pane.id}. Run \`foreman bind\` again.`,
    );
  }
  // A pane whose session is on a server may have no hint. Pane ids are reused, so the process or
  // the principal must then show that this is the bound agent.
  const isOurs = sameProcess(agent.process, process) ||
    (principal !== undefined && principal === principalOf(store, agent.process));
  const showsSession = hint === undefined
    ? supports(runtime, "server") && isOurs
    : hint === session;
  if (!showsSession) {
    throw refuse(
      "native_hint_changed",
      "The pane shows another session than the bound one. Run `foreman bind` again.",
    );
  }
  const driver = await partOf(runtime, "pane");
  if (pane.terminal === "herdr" && driver.losesHerdr) {
    throw refuse(
      "reset_cannot_finish",
      `Herdr does not follow ${runtime} to a new session, so the reset could not be proved. Run the foreman in tmux.`,
    );
  }
  if (inputBox(screen, driver.box) !== "") {
    throw refuse(
      "input_box_not_empty",
      "The input box is hidden or holds a draft, which is never erased. Try again once it is empty.",
    );
  }
  return agent.process;
}

async function assertHook({ runtime, cwd }: Binding, env: Env, running: Running): Promise<void> {
  const { problem } = await hookStatus(runtime, { env, cwd }, running);
  if (problem) {
    throw refuse(
      "hook_not_installed",
      `Nothing would verify the continuation: ${problem}. Run \`foreman hooks add ${runtime}\`.`,
    );
  }
}

/**
 * Refuses unless the hook will use the same state folder as this command. A shell profile can make
 * them differ.
 */
async function assertSameState(
  store: Store,
  { runtime, cwd }: Binding,
  pid: number,
): Promise<void> {
  const own = environmentOf(pid);
  const added = own.HOME && (await partOf(runtime, "hooks")).variables?.({ env: own, cwd });
  const env = { ...own, ...added } as Env;
  if (!env.HOME) return;
  const folder = stateFolder(env);
  if (folder === store.folder) return;
  throw refuse(
    "reset_cannot_finish",
    `The hook would read ${folder}, not ${store.folder}. Start ${runtime} with the same BATON_HOME.`,
  );
}

/** Checks the hook, and for a session on a server also that server. Returns the goal's receipt, if any. */
async function checkHarness(
  binding: Binding,
  servers: Servers | undefined,
  request: ResetRequest,
): Promise<Receipt | null> {
  const receipt = await servers?.prepare(request);
  await using server = receipt?.server ? await servers?.connect(receipt.server) : undefined;
  await assertHook(binding, request.place.env, { pid: request.pid, server });
  return receipt ?? null;
}

/** Returns once a deliverer has claimed the reset. */
export async function schedule(
  store: Store,
  env: Env,
  stowId: string | undefined,
): Promise<{ ledger: Ledger; reset: Reset; replayed: boolean }> {
  const caller = findCaller(env);
  const binding = callerBinding(store, caller);
  if (!binding) {
    throw refuse(
      "not_in_pane",
      "Only a bound foreman resets itself, from its own pane. Run `foreman bind` there first.",
    );
  }
  const ledger = new Ledger(store, binding.id);
  const stow = stowId === undefined ? ledger.all("stow", 1)[0] : ledger.need("stow", stowId);
  if (!stow) {
    throw refuse(
      "stow_not_ready",
      "This foreman has no stow. Save one with `foreman stow --record FILE`.",
    );
  }
  const earlier = ledger.find("reset", stow.id);
  if (earlier && stowId === undefined && !hasWorker(earlier)) {
    throw refuse(
      "reset_ended",
      `The newest stow, ${stow.id}, has had its reset. Save a new stow first.`,
    );
  }
  if (earlier) return { ledger, reset: replay(ledger, earlier), replayed: true };

  if ((caller.sessionId ?? binding.session) !== binding.session) {
    throw refuse(
      "native_hint_changed",
      "This session is not the bound one. If it is the foreman, run `foreman bind` again.",
    );
  }
  if ([store.folder, ...selfCommand("foreman")].some((path) => visibleLine(path) !== path)) {
    throw refuse(
      "reset_cannot_finish",
      "Baton's state or install path has a control character, which a paste would alter. Move it.",
    );
  }
  assertSettled(ledger);
  await assertReady(stow);
  assertAtRest(ledger, stow.id);
  const agent = await checkPane(store, binding);
  // A server runs the hooks of its sessions, and is then this command's ancestor.
  const serverPid = isServer(caller.process) ? caller.process.pid : agent.pid;
  await assertSameState(store, binding, serverPid);
  const servers = supports(binding.runtime, "server")
    ? await partOf(binding.runtime, "server")
    : undefined;
  const request = goalRequest(ledger, agent.pid, env);
  // A UI that hcom has resumed may have no server. The reset then goes through its launcher.
  const launch = servers?.isAlone(agent.pid) ? launchOf(store, caller) : undefined;
  const plan = launch
    ? { via: "launcher" as const, host_goal: await prepareLaunched(ledger, launch, true) }
    : { host_goal: await checkHarness(binding, servers, { ...request, serverPid }) };
  return {
    ledger,
    reset: await begin(ledger, { id: stow.id, origin: binding, agent, ...plan }, env),
    replayed: false,
  };
}
