/** Binds a foreman to its pane and session. */
import { enrol } from "../agent/join.ts";
import type { AgentRecord, Instance } from "../agent/model.ts";
import { type Caller, findCaller, isServer, toolOf } from "../harness/caller.ts";
import { harnessNamed, namesWith, partOf, supports } from "../harness/registry.ts";
import { findSession } from "../settings/read.ts";
import type { Env } from "../system/environment.ts";
import { realFolder } from "../system/files.ts";
import { isUuid, newId } from "../system/ids.ts";
import { sameJson } from "../system/json.ts";
import type { ProcessId } from "../system/platform/platform.ts";
import { sameProcess } from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { inheritedPane, namedPane, openPane } from "../terminal/open.ts";
import type { PaneAddress, PaneView } from "../terminal/terminal.ts";
import { bindingOf, Ledger } from "./ledger.ts";
import type { Binding } from "./model.ts";
import {
  bindingWithId,
  callerBinding,
  launchOf,
  principalOf,
  recognize,
  unboundLedger,
} from "./owner.ts";

/**
 * The session of a caller that runs on a server. Refuses unless hcom's launch or `--pane` ties that
 * session to the pane.
 */
async function serverSession(
  store: Store,
  caller: Caller,
  runtime: string,
  view: PaneView,
  paneWasNamed: boolean,
): Promise<string> {
  const session = caller.tool === runtime ? caller.sessionId : undefined;
  if (!isUuid(session)) {
    throw refuse(
      "native_hint_missing",
      `${
        harnessNamed(runtime)?.variables.session
      } is not set. Run this from the foreman's own tool call.`,
    );
  }
  if (paneWasNamed || sameProcess(launchOf(store, caller)?.process, view.agent?.process)) {
    return session;
  }
  const { launchCommand } = await partOf(runtime, "server");
  throw refuse(
    "pane_required",
    `Under a shared daemon the pane variables may be another pane's. Pass --pane, or launch with \`${launchCommand}\`.`,
  );
}

/**
 * Finds the foreman's folder. The session's own record comes first, since a tool call may have
 * changed folder.
 */
async function sessionFolder(runtime: string, session: string, env: Env): Promise<string> {
  const here = Deno.cwd();
  const saved = supports(runtime, "sessions")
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
  const isUi = toolOf(process) !== undefined && !isServer(process);
  return launchOf(store, caller)?.process ?? (isUi ? process : undefined);
}

interface BindRequest {
  /** Refuses if the foreman that is to be taken over must keep its records for now. */
  assertMayTake(ledger: Ledger): void;
  pane?: string;
  socket?: string;
  /** The id of a foreman whose records become this one's. */
  takeOver?: string;
  env: Env;
}

/**
 * The pane that `--pane` names, or else the caller's own. `known` is the pane of an earlier binding,
 * for a caller on a server, whose variables may name another terminal's socket.
 */
async function paneToBind(
  { pane: paneId, socket, env }: BindRequest,
  known: PaneAddress | null | undefined,
): Promise<PaneAddress | undefined> {
  if (paneId === undefined) return inheritedPane(env);
  if (known?.id === paneId && socket === undefined) return known;
  return await namedPane(paneId, socket, env);
}

/** Whether `place` differs from what the binding holds. A first binding counts as a move. */
function isMove(before: Binding | undefined, place: Partial<Binding>): boolean {
  return !sameJson({ ...before, ...place }, before);
}

/** Binds the harness in a pane as a foreman, once the caller is shown to belong to its session. */
export async function bind(store: Store, request: BindRequest): Promise<Binding> {
  const { pane: paneId, takeOver, env, assertMayTake } = request;
  const caller = findCaller(env);
  const callerHasServer = supports(caller.tool, "server");
  const known = callerBinding(store, caller);
  const pane = await paneToBind(request, callerHasServer ? known?.pane : undefined);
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
  if (
    !agent || !runtime || !supports(runtime, "pane") || (callerHasServer && runtime !== caller.tool)
  ) {
    if (callerHasServer && paneId === undefined) {
      // The inherited pane may be another agent's. If so, this refuses with the better remedy.
      await serverSession(store, caller, caller.tool, view, false);
    }
    throw refuse(
      "unsupported_runtime",
      `Pane ${pane.id} does not have the foreman in its foreground; that is one of ${
        namesWith("pane").join(", ")
      }.`,
    );
  }
  const hasServer = supports(runtime, "server");
  const session = hasServer
    ? await serverSession(store, caller, runtime, view, paneId !== undefined)
    : view.hint;
  if (session === undefined) {
    throw refuse(
      "native_hint_missing",
      `The pane does not know ${runtime}'s session. Restart ${runtime}, after \`foreman hooks add ${runtime}\` if that is not done (in Herdr, also its integration).`,
    );
  }
  // In tmux, the pane learns a server's session only from this command.
  const setsHint = hasServer && pane.terminal === "tmux";
  const ui = hasServer ? callerUi(store, caller) : undefined;
  if (
    (!setsHint && (view.hint ?? session) !== session) ||
    (caller.tool !== "shell" && caller.tool !== runtime) ||
    (caller.sessionId ?? session) !== session ||
    (ui && !sameProcess(ui, agent.process))
  ) throw notFromPane();

  const process = { pid: agent.process.pid, startedAt: agent.process.startedAt };
  const own = recognize(store, {
    runtime,
    session,
    principal: principalOf(store, process),
    process,
  });
  const cwd = own?.session === session ? own.cwd : await sessionFolder(runtime, session, env);
  // Under a shared daemon, only --pane ties the thread to this UI. A clear keeps the folder, so a
  // thread in another folder is not taken for this foreman's.
  if (hasServer && !ui && own && own.cwd !== cwd && takeOver !== own.id) {
    throw refuse(
      "native_hint_changed",
      `Pane ${pane.id} has the foreman of ${own.cwd}, and this thread works elsewhere. Pass its own pane as --pane, or start ${runtime} afresh there.`,
    );
  }
  const ledger = new Ledger(
    store,
    (takeOver === undefined ? own : bindingWithId(store, takeOver))?.id ?? newId(),
  );
  const takesOver = takeOver !== undefined && takeOver !== own?.id;
  using _lock = await ledger.lock();
  if (takesOver) assertMayTake(ledger);
  if (setsHint) await terminal.report(agent, session);
  const place = {
    runtime,
    session,
    cwd,
    home: (await partOf(runtime, "pane")).home({ env, cwd }),
    pane,
  };
  const principal = await enrol(store, { tool: runtime, session, process, pane, cwd }, env);
  return store.transaction(() => {
    ledger.absorb(unboundLedger(store, runtime, session));
    const before = ledger.isBound ? ledger.binding : undefined;
    const moved = takesOver || isMove(before, place);
    if (
      before && !before.implicit && !moved && before.principal === principal &&
      sameProcess(before.process, process)
    ) {
      return before;
    }
    ledger.saveBinding({
      id: ledger.id,
      generation: (before?.generation ?? 0) + (moved ? 1 : 0),
      at: new Date().toISOString(),
      ...place,
      process,
      principal,
    });
    return ledger.binding;
  });
}

/** The binding of an agent that hcom launched, brought up to date from the agent's own record. */
export function bindLaunched(
  store: Store,
  agent: AgentRecord,
  { sessionId, process }: Instance,
): Ledger {
  const before = bindingOf(store, agent.id);
  const ledger = new Ledger(store, before?.id ?? newId());
  const place = {
    runtime: agent.tool,
    session: sessionId ?? "",
    cwd: agent.directory,
    pane: agent.pane,
  };
  ledger.saveBinding({
    ...before ?? { id: ledger.id, home: "", implicit: true },
    generation: (before?.generation ?? 0) + (isMove(before, place) ? 1 : 0),
    at: new Date().toISOString(),
    ...place,
    process: process ?? undefined,
    principal: agent.id,
  });
  return ledger;
}
