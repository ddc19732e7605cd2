/** Binds a foreman to its pane and session. */
import { type Caller, findCaller, toolOf } from "../harness/caller.ts";
import { isHarness } from "../harness/registry.ts";
import { isRuntime, RUNTIME_NAMES } from "../harness/runtime.ts";
import { RUNTIMES } from "../harness/runtimes.ts";
import { instanceByProcess } from "../identity/lookup.ts";
import { findSession } from "../settings/read.ts";
import type { Env } from "../system/environment.ts";
import { realFolder } from "../system/files.ts";
import { isUuid, newId } from "../system/ids.ts";
import { sameJson } from "../system/json.ts";
import { commandLine, type ProcessId, sameProcess } from "../system/process.ts";
import type { Store } from "../system/store.ts";
import { inheritedPane, namedPane, openPane } from "../terminal/open.ts";
import type { PaneView } from "../terminal/terminal.ts";
import { Ledger } from "./ledger.ts";
import type { Binding } from "./model.ts";
import {
  bindingWithId,
  callerBinding,
  launchOf,
  principalOf,
  recognize,
  unboundLedger,
} from "./owner.ts";
import { hasWorker } from "./pins.ts";
import { refuse } from "./reasons.ts";

/** No call tells which pane holds a Codex thread. Only hcom's own launch, or the operator, can. */
function codexThread(store: Store, env: Env, view: PaneView, paneWasNamed: boolean): string {
  const launched = instanceByProcess(store, env.HCOM_PROCESS_ID ?? "");
  const thread = env.CODEX_THREAD_ID;
  if (!isUuid(thread)) {
    throw refuse(
      "native_hint_missing",
      "CODEX_THREAD_ID is not set. Run this from the foreman's own tool call.",
    );
  }
  if (
    paneWasNamed ||
    (launched?.sessionId === thread && sameProcess(launched.process, view.agent?.process))
  ) return thread;
  throw refuse(
    "pane_required",
    "Under a shared Codex daemon the pane variables may be another pane's. Pass --pane, or launch with `hcom codex --yolo`.",
  );
}

/** A tool call may have changed folder, so the session's own record comes first. */
async function sessionFolder(runtime: string, session: string, env: Env): Promise<string> {
  const here = Deno.cwd();
  const saved = isHarness(runtime)
    ? await findSession(runtime, session, { env, cwd: here }, {}).catch(() => undefined)
    : undefined;
  return realFolder(saved?.cwd ?? here) ?? here;
}

function notFromPane(): Error {
  return refuse(
    "native_hint_changed",
    "This command does not come from the session that the pane shows. Run it from the foreman's own tool call.",
  );
}

/** The UI that the caller runs under. Undefined under a shared daemon, which serves many. */
function callerUi(store: Store, caller: Caller): ProcessId | undefined {
  const { process } = caller;
  const isUi = toolOf(process) !== undefined && !commandLine(process.pid).includes("app-server");
  return launchOf(store, caller)?.process ?? (isUi ? process : undefined);
}

/** A reset that is being delivered belongs to the foreman that scheduled it. */
function assertNoDelivery(ledger: Ledger): void {
  const running = ledger.all("reset").find(hasWorker);
  if (!running) return;
  throw refuse(
    "reset_unsettled",
    `That foreman's reset is being delivered. See \`foreman reset-status --foreman ${ledger.id}\`.`,
  );
}

export interface BindRequest {
  pane?: string;
  socket?: string;
  /** The id of a foreman whose records become this one's. */
  takeOver?: string;
  env: Env;
}

export async function bind(
  store: Store,
  { pane: paneId, socket, takeOver, env }: BindRequest,
): Promise<Binding> {
  const caller = findCaller(env);
  const known = callerBinding(store, caller);
  const pane = paneId === undefined
    ? inheritedPane(env)
    : known?.pane.id === paneId && socket === undefined && caller.tool === "codex"
    ? known.pane
    : await namedPane(paneId, socket, env);
  if (!pane) {
    throw refuse(
      "pane_required",
      "This is not a tmux or Herdr pane. Run the foreman in one, or pass --pane.",
    );
  }
  const terminal = openPane(pane);
  const view = await terminal.look();
  const { agent } = view;
  const runtime = agent?.name;
  if (!agent || !isRuntime(runtime) || (caller.tool === "codex" && runtime !== "codex")) {
    if (caller.tool === "codex" && paneId === undefined) codexThread(store, env, view, false);
    throw refuse(
      "unsupported_runtime",
      `Pane ${pane.id} does not have the foreman in its foreground; that is one of ${
        RUNTIME_NAMES.join(", ")
      }.`,
    );
  }
  const session = runtime === "codex"
    ? codexThread(store, env, view, paneId !== undefined)
    : view.hint;
  if (session === undefined) {
    throw refuse(
      "native_hint_missing",
      `The pane does not know ${runtime}'s session. Restart ${runtime}, after \`foreman hooks add ${runtime}\` if that is not done (in Herdr, also its integration).`,
    );
  }
  // In tmux, a Codex pane learns its session only from this command.
  const setsHint = runtime === "codex" && pane.terminal === "tmux";
  const ui = runtime === "codex" ? callerUi(store, caller) : undefined;
  if (
    (!setsHint && (view.hint ?? session) !== session) ||
    (caller.tool !== "shell" && caller.tool !== runtime) ||
    (caller.sessionId ?? session) !== session ||
    (ui && !sameProcess(ui, agent.process))
  ) throw notFromPane();

  const process = { pid: agent.process.pid, startedAt: agent.process.startedAt };
  const principal = principalOf(store, process);
  const own = recognize(store, { runtime, session, principal, process });
  const cwd = own?.session === session ? own.cwd : await sessionFolder(runtime, session, env);
  // Under a shared daemon only --pane ties the thread to this UI, but a clear keeps the folder.
  if (runtime === "codex" && !ui && own && own.cwd !== cwd && takeOver !== own.id) {
    throw refuse(
      "native_hint_changed",
      `Pane ${pane.id} has the foreman of ${own.cwd}, and this thread works elsewhere. Pass its own pane as --pane, or start Codex afresh there.`,
    );
  }
  const ledger = new Ledger(
    store,
    (takeOver === undefined ? own : bindingWithId(store, takeOver))?.id ?? newId(),
  );
  const takesOver = takeOver !== undefined && takeOver !== own?.id;
  using _lock = await ledger.lock();
  if (takesOver) assertNoDelivery(ledger);
  if (setsHint) await terminal.report(agent, session);
  const place = { runtime, session, cwd, home: RUNTIMES[runtime].home({ env, cwd }), pane };
  return store.transaction(() => {
    ledger.absorb(unboundLedger(store, runtime, session));
    const before = ledger.isBound ? ledger.binding : undefined;
    const moved = takesOver || !sameJson({ ...before, ...place }, before);
    // A session that is resumed outside hcom is still its principal's.
    const kept = principal ?? (takesOver ? undefined : before?.principal);
    if (before && !moved && before.principal === kept && sameProcess(before.process, process)) {
      return before;
    }
    ledger.saveBinding({
      id: ledger.id,
      generation: (before?.generation ?? 0) + (moved ? 1 : 0),
      at: new Date().toISOString(),
      ...place,
      process,
      principal: kept,
    });
    return ledger.binding;
  });
}
