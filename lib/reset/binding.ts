/** Binds a foreman to its pane and session, and finds that binding again. */
import { findCaller } from "../harness/caller.ts";
import { isHarness } from "../harness/registry.ts";
import { isRuntime, RUNTIME_NAMES } from "../harness/runtime.ts";
import { RUNTIMES } from "../harness/runtimes.ts";
import { instanceByProcess } from "../identity/lookup.ts";
import { findSession } from "../settings/read.ts";
import type { Env } from "../system/environment.ts";
import { realFolder } from "../system/files.ts";
import { isUuid, newId } from "../system/ids.ts";
import { sameJson } from "../system/json.ts";
import { sameProcess } from "../system/process.ts";
import type { Store } from "../system/store.ts";
import { inheritedPane, namedPane, openPane, samePane } from "../terminal/open.ts";
import type { PaneView } from "../terminal/terminal.ts";
import { allBindings, Ledger, UNBOUND } from "./ledger.ts";
import type { Binding } from "./model.ts";
import { refuse } from "./reasons.ts";

/** The binding of whoever runs this command. Under Codex, inherited pane variables prove nothing. */
export function callerBinding(store: Store, env: Env): Binding | undefined {
  const { tool, sessionId } = findCaller(env);
  const bindings = allBindings(store);
  const own = bindings.find(({ session, runtime }) => session === sessionId && runtime === tool);
  return own ??
    (tool === "codex"
      ? undefined
      : bindings.find(({ pane }) => samePane(inheritedPane(env), pane)));
}

/** The foreman that a command is about: in the named pane, or the caller, or the only one. */
export function findLedger(store: Store, env: Env, paneId: string | undefined): Ledger {
  const own = callerBinding(store, env);
  const all = allBindings(store);
  // An agent that is not bound is not thereby another foreman.
  const named = paneId !== undefined
    ? all.filter(({ pane }) => pane.id === paneId)
    : findCaller(env).tool === "shell"
    ? all
    : [];
  const here = named.filter(({ pane }) => pane.socket === inheritedPane(env)?.socket);
  const found = own && (paneId ?? own.pane.id) === own.pane.id
    ? [own]
    : here.length === 1 && paneId
    ? here
    : named;
  if (paneId !== undefined && found.length !== 1) {
    throw refuse(
      "not_bound",
      `${
        found.length === 0 ? "No foreman is" : "Foremen on several servers are"
      } bound to pane ${paneId}. Run this from inside that terminal.`,
    );
  }
  return new Ledger(store, found.length === 1 ? found[0].id : UNBOUND);
}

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

export interface BindRequest {
  pane?: string;
  socket?: string;
  env: Env;
}

export async function bind(
  store: Store,
  { pane: paneId, socket, env }: BindRequest,
): Promise<Binding> {
  const caller = findCaller(env);
  const known = callerBinding(store, env);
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
  if (runtime === "codex" && pane.terminal === "tmux") await terminal.report(agent, session);
  else if (
    (view.hint ?? session) !== session ||
    (caller.tool === runtime && (caller.sessionId ?? session) !== session)
  ) {
    throw refuse(
      "native_hint_changed",
      "This command does not come from the session that the pane shows. Run it from the foreman's own tool call.",
    );
  }

  const all = allBindings(store);
  const occupant = all.find((other) => samePane(other.pane, pane));
  const earlier = all.find((other) => other.session === session) ?? occupant;
  const cwd = earlier?.session === session
    ? earlier.cwd
    : await sessionFolder(runtime, session, env);
  const identity = { runtime, session, cwd, home: RUNTIMES[runtime].home({ env, cwd }), pane };
  const ledger = new Ledger(store, earlier?.id ?? newId());
  using _lock = await ledger.lock();
  return store.transaction(() => {
    const { id: _, generation = 0, at: __, ...before } = earlier
      ? ledger.binding
      : {} as Partial<Binding>;
    if (sameJson(before, identity)) return ledger.binding;
    // A foreman that has moved keeps its records, and the pane's last one keeps its own, paneless.
    if (occupant && occupant !== earlier) {
      new Ledger(store, occupant.id).saveBinding({ ...occupant, pane: { ...pane, id: "" } });
    }
    ledger.saveBinding({
      id: ledger.id,
      generation: generation + 1,
      at: new Date().toISOString(),
      ...identity,
    });
    return ledger.binding;
  });
}
