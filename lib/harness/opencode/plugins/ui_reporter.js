// Writes how things stand in the UI to the launch's report file, whenever any of it changes.
import { renameSync, writeFileSync } from "node:fs";
import process from "node:process";
import { createEffect, createSignal, on, runWithOwner } from "./solid.js";
import { call, launch } from "./shared.js";

/** How each session's running turn has gone so far, and its last turn that ended. */
const turns = new Map();
const [heard, setHeard] = createSignal(0);
/** By id, the requests and questions that wait, a subagent's included. */
const open = new Map();
const memory = { models: {}, variants: {}, grants: [], ...launch.start.memory };
let wasSignalled = false;

export const isWorking = (id) => turns.get(id)?.running !== undefined;
export const wasEscaped = (id) => !isWorking(id) && turns.get(id)?.last?.outcome === "interrupted";
export const isOpen = (id) => open.has(id);

function followTurns({ event }) {
  event.on("session.status", ({ properties: { sessionID, status } }) => {
    const { running, last } = turns.get(sessionID) ?? {};
    const ended = running && { id: String(Date.now()), outcome: running };
    turns.set(
      sessionID,
      status.type === "idle" ? { last: ended ?? last } : { running: running ?? "completed", last },
    );
    setHeard((count) => count + 1);
  });
  event.on("session.error", ({ properties: { sessionID, error } }) => {
    const turn = turns.get(sessionID);
    // A context that overflows is compacted, and the turn goes on.
    if (!turn?.running || error?.name === "ContextOverflowError") return;
    turn.running = error?.name === "MessageAbortedError" ? "interrupted" : "failed";
  });
}

/** OpenCode forgets an "always" as it ends, so one from before a break is given again. */
function followRequests({ api: { event, client }, approvals }) {
  const grantsOf = ({ permission, always }) =>
    always.map((pattern) => JSON.stringify([permission, pattern]));
  for (const kind of ["permission", "question"]) {
    event.on(`${kind}.asked`, ({ properties: request }) => {
      const grants = kind === "permission" ? grantsOf(request) : [];
      if (kind === "permission" && approvals.mode === "auto") return;
      if (grants.length > 0 && grants.every((grant) => memory.grants.includes(grant))) {
        return void client.permission.reply({ requestID: request.id, reply: "always" });
      }
      open.set(
        request.id,
        kind === "permission" ? request : { id: request.id, sessionID: request.sessionID },
      );
      setHeard((count) => count + 1);
    });
  }
  for (const type of ["permission.replied", "question.replied", "question.rejected"]) {
    event.on(type, ({ properties: { requestID, reply } }) => {
      if (reply === "always" && open.has(requestID)) {
        memory.grants.push(...grantsOf(open.get(requestID)));
      }
      open.delete(requestID);
      setHeard((count) => count + 1);
    });
  }
}

function contextOf({ state }, id, { providerID, modelID }) {
  const { tokens } = state.session.messages(id).findLast(({ tokens }) => tokens?.output > 0) ?? {};
  return {
    tokens: tokens &&
      tokens.input + tokens.output + tokens.reasoning + tokens.cache.read + tokens.cache.write,
    window: state.provider.find(({ id }) => id === providerID)?.models[modelID]?.limit.context,
  };
}

function report(screen) {
  const { api, approvals } = screen;
  const { reportFile, database, autoSuffix } = launch.tracking;
  const [id, session, { agent, model, variant = null }] = [
    screen.id(),
    screen.session(),
    screen.settings(),
  ];
  heard();
  if (!id) return;
  if (model.modelID) {
    memory.models[agent] = model;
    memory.variants[`${model.providerID}/${model.modelID}`] = variant;
  }
  // A turn that is stopped leaves its requests unanswered.
  for (const [key, { sessionID }] of open) if (!isWorking(sessionID)) open.delete(key);
  const [request] = open.values();
  const waitingFor = request
    ? request.permission ?? "question"
    : api.ui.dialog.open && "dialog open";
  const text = JSON.stringify({
    session: {
      id,
      location: session && api.state.session.messages(id).length > 0 ? database : null,
    },
    folder: session?.directory ?? api.state.path.directory,
    settings: {
      provider: model.providerID,
      model: model.modelID,
      effort: variant,
      permissions: agent + (approvals.mode === "auto" ? autoSuffix : ""),
      memory,
    },
    activity: { state: waitingFor ? "waiting" : isWorking(id) ? "working" : "idle", waitingFor },
    open: [...open.values()],
    context: contextOf(api, id, model),
    turn: turns.get(id)?.last,
    wasSignalled,
  });
  writeFileSync(`${reportFile}.new`, text, { mode: 0o600 });
  renameSync(`${reportFile}.new`, reportFile);
}

/** OpenCode has no lock, and would write to another agent's session as well. */
async function leaveIfHeld({ route, ui }, id, before) {
  const { stdout } = await call(launch.tracking.lister, {});
  const holder = JSON.parse(stdout || "[]").find((agent) =>
    agent.session_id === id && agent.process_id !== process.env.HCOM_PROCESS_ID
  );
  if (!holder) return false;
  route.navigate(before.startsWith("ses") ? "session" : "home", { sessionID: before });
  ui.toast({
    variant: "error",
    message: `${holder.name} has that session open. Run \`hcom stop ${holder.name}\` first.`,
  });
  return true;
}

export function startReporting(screen) {
  const { api } = screen;
  const startedAt = Date.now();
  /** The session that has been found free. Until one is, it is not reported as this agent's. */
  const [cleared, setCleared] = createSignal(screen.id());
  const reportSafely = () => {
    try {
      if (screen.id() === cleared()) report(screen);
    } catch { /* the agent goes on, and its activity stays as it was last reported */ }
  };
  followTurns(api);
  followRequests(screen);
  // OpenCode exits with 0 on these, as it does when the person quits it.
  for (const name of ["SIGTERM", "SIGHUP"]) {
    process.prependOnceListener(name, () => {
      wasSignalled = true;
      reportSafely();
    });
  }
  runWithOwner(screen.owner, () => {
    createEffect(on(() => screen.id(), async (id) => {
      const isOlder = id !== cleared() && screen.session()?.time.created < startedAt;
      if (id && !(isOlder && await leaveIfHeld(api, id, cleared()))) setCleared(id);
    }));
    createEffect(reportSafely);
  });
}
