/** `foreman reset`: every check that can be made while the context is still there, then the handover. */
import { findCaller, toolOf } from "../harness/caller.ts";
import { clearRestricts } from "../harness/codex/next_thread.ts";
import { discover } from "../harness/codex/server.ts";
import { RUNTIMES } from "../harness/runtimes.ts";
import { inputBox } from "../harness/screen.ts";
import { findSession } from "../settings/read.ts";
import type { Env } from "../system/environment.ts";
import { readObject } from "../system/files.ts";
import { asObject } from "../system/json.ts";
import {
  commandLine,
  environmentOf,
  ownIdentity,
  type ProcessId,
  sameProcess,
} from "../system/process.ts";
import { selfCommand } from "../system/self.ts";
import { stateFolder, type Store } from "../system/store.ts";
import { visibleLine } from "../system/text.ts";
import { openPane } from "../terminal/open.ts";
import { CodexHost } from "./codex_host.ts";
import { prepare } from "./goal_transfer.ts";
import { hookStatus, type Running } from "./hook_check.ts";
import { Ledger } from "./ledger.ts";
import type { Binding, Receipt, Reset } from "./model.ts";
import { callerBinding, principalOf } from "./owner.ts";
import { hasWorker } from "./pins.ts";
import { refuse } from "./reasons.ts";
import { finalize } from "./recovery.ts";
import { awaitsInput, goalInTransit } from "./standing.ts";
import { startDeliverer } from "./startup.ts";
import { assertReady } from "./stow.ts";
import { assertAtRest } from "./supervision.ts";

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

/** Returns the harness's process. */
async function checkPane(store: Store, binding: Binding): Promise<ProcessId> {
  const { pane, runtime, session, process, principal } = binding;
  const terminal = openPane(pane);
  const { agent, hint, screen } = await terminal.look();
  if (agent?.name !== runtime) {
    throw refuse(
      "foreground_replaced",
      `${runtime} is not in the foreground of pane ${pane.id}. Run \`foreman bind\` again.`,
    );
  }
  // A Codex pane may have no hint, and its id may since have gone to another agent's pane.
  const isOurs = sameProcess(agent.process, process) ||
    (principal !== undefined && principal === principalOf(store, agent.process));
  if ((hint ?? (runtime === "codex" && isOurs && session)) !== session) {
    throw refuse(
      "native_hint_changed",
      "The pane shows another session than the bound one. Run `foreman bind` again.",
    );
  }
  if (!terminal.followsClear(runtime)) {
    throw refuse(
      "reset_cannot_finish",
      `Herdr does not follow ${runtime} to a new session, so the reset could not be proved. Run the foreman in tmux.`,
    );
  }
  if (inputBox(screen, RUNTIMES[runtime].box) !== "") {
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

/** A shell profile can give a tool call other state than the harness gives its hooks. */
function assertSameState(store: Store, { runtime, home }: Binding, pid: number): void {
  const fromSettings = runtime === "claude" && asObject(readObject(`${home}/settings.json`)?.env);
  const env = { ...environmentOf(pid), ...fromSettings } as Env;
  if (!env.HOME || stateFolder(env) === store.folder) return;
  throw refuse(
    "reset_cannot_finish",
    `The hook would read ${
      stateFolder(env)
    }, not ${store.folder}. Start ${runtime} with the same BATON_HOME.`,
  );
}

async function prepareGoal(
  ledger: Ledger,
  binding: Binding,
  { pid }: ProcessId,
  env: Env,
): Promise<Receipt> {
  const { session, cwd } = binding;
  const words = commandLine(pid);
  if (env.HCOM_PROCESS_ID && words.includes("--no-daemon")) {
    const { access } = await findSession("codex", session, { env, cwd }, {});
    throw access === "danger-full-access, never"
      ? refuse(
        "reset_cannot_finish",
        "This Codex has no server, because a launch option or its config would not hold on one. Launch it afresh " +
          "with `hcom codex --yolo` and no profile. To reset after a resume, set full access and policy never in config.toml.",
      )
      : refuse(
        "permissions_restricted",
        "A Codex reset needs approval policy never and full access. No permission was changed.",
      );
  }
  const server = await discover(pid, { env, cwd }, Deno.statSync(ledger.store.path).uid);
  await using host = await CodexHost.open(server);
  await host.assertUnattended(session, cwd);
  if (clearRestricts(words, { env, cwd })) {
    throw refuse(
      "reset_cannot_finish",
      "This Codex was resumed on a private server, so /clear would give the new thread the config's " +
        "permissions, which are not policy never with full access. Launch the foreman afresh, or set them in the config.",
    );
  }
  await assertHook(binding, env, { pid, server: host.client });
  return prepare(
    server,
    session,
    await host.goal(session),
    ledger.all("reset").flatMap(({ host_goal }) => host_goal ?? []),
  );
}

/** An older reset that could still be recovered gives way, unless a goal hangs on it. */
function assertSettled(ledger: Ledger): void {
  const open = ledger.all("reset").find((reset) =>
    reset.status !== "abandoned" && (hasWorker(reset) || goalInTransit(reset))
  );
  if (open) {
    throw refuse(
      "reset_unsettled",
      `The reset for stow ${open.id} is not settled. Follow \`foreman reset-status --stow ${open.id}\` first.`,
    );
  }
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
  const stow = stowId === undefined ? ledger.all("stow").at(-1) : ledger.need("stow", stowId);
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
  // Codex's hooks run under its server, which is also this command's ancestor.
  assertSameState(
    store,
    binding,
    toolOf(caller.process) === "codex" ? caller.process.pid : agent.pid,
  );
  const receipt = binding.runtime === "codex"
    ? await prepareGoal(ledger, binding, agent, env)
    : null;
  if (!receipt) await assertHook(binding, env, agent);
  {
    using _lock = await ledger.lock();
    store.transaction(() => {
      if (ledger.find("reset", stow.id)) {
        throw refuse("startup_claim_pending", "This reset has just been scheduled. End your turn.");
      }
      assertSettled(ledger);
      for (const older of ledger.all("reset").filter(awaitsInput)) {
        ledger.put("reset", { ...older, status: "abandoned" });
      }
      ledger.put("reset", {
        id: stow.id,
        foreman: ledger.id,
        status: "scheduled",
        stage: "waiting",
        scheduled_at: new Date().toISOString(),
        origin: binding,
        agent,
        scheduler: ownIdentity(),
        process: null,
        lost_children: 0,
        foreground: null,
        input: null,
        input_digest: null,
        accepted: null,
        host_goal: receipt,
        error: null,
      });
    });
  }
  return { ledger, reset: await startDeliverer(ledger, stow.id, env), replayed: false };
}
