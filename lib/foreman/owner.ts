/**
 * Decides which foreman's records a command is about. Pane ids are reused, so a pane id alone never
 * identifies an agent.
 */
import { allInstances } from "../agent/lookup.ts";
import type { Instance } from "../agent/model.ts";
import { type Caller, findCaller } from "../harness/caller.ts";
import type { Env } from "../system/environment.ts";
import type { ProcessId } from "../system/platform/platform.ts";
import { sameProcess } from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { inheritedPane, samePane } from "../terminal/open.ts";
import { allBindings, Ledger } from "./ledger.ts";
import type { Binding } from "./model.ts";

/** What an agent can be known by. */
interface Marks {
  runtime: string;
  session: string | undefined;
  principal: string | undefined;
  process: ProcessId;
}

/**
 * The principal of the hcom row that has this process. Environment variables are not consulted,
 * since a nested harness inherits them.
 */
export function principalOf(store: Store, process: ProcessId): string | undefined {
  return allInstances(store).find((row) => sameProcess(row.process, process))?.principal;
}

/** The row of the agent that hcom launched, if the caller's harness or private server is that one. */
export function launchOf(store: Store, { process, ancestors }: Caller): Instance | undefined {
  const parent = ancestors.find(({ pid }) => pid === process.parent);
  // A joined row's process can be a daemon that serves many agents.
  return allInstances(store).find((row) =>
    row.mode !== "joined" && (sameProcess(row.process, process) || sameProcess(row.server, parent))
  );
}

/** The foreman that has this session, else this principal, else this process. */
export function recognize(store: Store, marks: Marks): Binding | undefined {
  const bindings = allBindings(store).filter(({ runtime }) => runtime === marks.runtime);
  return bindings.find(({ session }) => session === marks.session) ??
    bindings.find(({ principal }) => principal && principal === marks.principal) ??
    bindings.find(({ process }) => sameProcess(process, marks.process));
}

/** The binding of the agent that runs this command. A plain shell has none. */
export function callerBinding(store: Store, caller: Caller): Binding | undefined {
  const { tool: runtime, sessionId: session, process } = caller;
  const principal = launchOf(store, caller)?.principal;
  return recognize(store, { runtime, session, principal, process });
}

/** Where an agent's stows are kept until it binds. */
export function unboundLedger(store: Store, runtime: string, session: string): Ledger {
  return new Ledger(store, `${runtime}:${session}`);
}

export function bindingWithId(store: Store, id: string): Binding {
  const found = allBindings(store).find((binding) => binding.id === id);
  if (found) return found;
  throw refuse("not_bound", "No foreman has that id. `foreman list` shows each one's.");
}

function agentLedger(store: Store, caller: Caller, paneId: string | undefined): Ledger {
  const own = callerBinding(store, caller);
  if (paneId !== undefined && own?.pane?.id !== paneId) {
    throw refuse(
      "not_bound",
      `This agent is not bound to pane ${paneId}. Leave out --pane, or run \`foreman bind\` first.`,
    );
  }
  const { tool, sessionId, process: { pid, startedAt } } = caller;
  return own
    ? new Ledger(store, own.id)
    : unboundLedger(store, tool, sessionId ?? `${pid}:${startedAt}`);
}

/**
 * The foreman that was bound last in each pane with this id. Several terminal servers can have such
 * a pane, and the caller's own server is preferred.
 */
function lastInPane(bindings: Binding[], paneId: string, env: Env): Binding[] {
  const named = bindings.filter(({ pane }) => pane?.id === paneId)
    .filter((binding, _, all) => all.find(({ pane }) => samePane(pane, binding.pane)) === binding);
  const here = named.filter(({ pane }) => pane?.socket === inheritedPane(env)?.socket);
  return here.length > 0 ? here : named;
}

function operatorLedger(store: Store, env: Env, paneId: string | undefined): Ledger {
  const bindings = allBindings(store);
  // An agent that only `hcom reset` has bound must not make the one real foreman ambiguous.
  const all = bindings.every(({ implicit }) => implicit)
    ? bindings
    : bindings.filter(({ implicit }) => !implicit);
  const found = paneId === undefined ? all : lastInPane(all, paneId, env);
  if (found.length === 1) return new Ledger(store, found[0].id);
  // With no foreman at all, a shell can still try out a stow.
  if (all.length === 0 && paneId === undefined) return new Ledger(store, "");
  const howMany = found.length === 0 ? "No foreman is" : "Several foremen are";
  const where = paneId === undefined ? "" : ` to pane ${paneId}`;
  throw refuse(
    "not_bound",
    `${howMany} bound${where}. Pick one from \`foreman list\`, and pass its id as --foreman.`,
  );
}

/**
 * The ledger that a command is about. An agent gets only its own, unless it names another foreman
 * by its id. The id `none` stands for the stows that were saved with no foreman.
 */
export function findLedger(
  store: Store,
  env: Env,
  { foreman, pane }: { foreman?: string; pane?: string },
): Ledger {
  if (foreman === "none") return new Ledger(store, "");
  if (foreman !== undefined) return new Ledger(store, bindingWithId(store, foreman).id);
  const caller = findCaller(env);
  return caller.tool === "shell"
    ? operatorLedger(store, env, pane)
    : agentLedger(store, caller, pane);
}
