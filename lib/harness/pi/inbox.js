// Runs inside Pi, as an extension of this launch alone, and submits the parcels that the launcher
// leaves in POST.
import { existsSync, readFileSync, renameSync, rmSync, watch, writeFileSync } from "node:fs";
import { dirname } from "node:path";

function take(path) {
  if (!existsSync(path)) return undefined;
  renameSync(path, `${path}.taken`);
  const text = readFileSync(`${path}.taken`, "utf8");
  rmSync(`${path}.taken`);
  return JSON.parse(text);
}

function note({ ticket }, receipt) {
  writeFileSync(`${POST.receipts}/${ticket}`, receipt, { mode: 0o600 });
}

/**
 * Whether one of Pi's own menus is open. No event reports that, so this adds a widget for a moment:
 * a widget is given the screen, which knows whether the editor has the focus.
 */
function showsMenu({ ui }) {
  let screen;
  ui.setWidget("hcom", (given) => (screen = given, { render: () => [], invalidate() {} }));
  ui.setWidget("hcom", undefined);
  return screen?.getFocusedComponent && !screen.getFocusedComponent()?.getText;
}

/** Each conversation gets a new copy of this extension, so what a clear keeps is held here. */
const CARRIED = Symbol.for("hcom.carried");

export default function (pi) {
  /** The parcel that has been given to Pi, until it is in the conversation. */
  let inHand;
  let watcher;
  let isRunning = false;
  let wasEscaped = false;

  function settle(receipt) {
    if (inHand) note(inHand, receipt);
    inHand = undefined;
  }

  /** Whether the parcel is for another session, or would get in the way of what the person is doing. */
  function isInTheWay({ session, yields }, context) {
    if (!session) return wasEscaped;
    if (session !== context.sessionManager.getSessionId()) return true;
    return yields && (wasEscaped || context.ui.getEditorText() !== "" || showsMenu(context));
  }

  function look(context) {
    const parcel = take(POST.parcel);
    if (!parcel) return;
    const { ticket, text, isPrompt, clears } = parcel;
    // If Pi is busy outside a run, it is compacting, and a message would start a run beside that.
    const canTake = () => context.isIdle() || (isRunning && !isPrompt);
    if (isInTheWay(parcel, context) || !canTake()) return note(parcel, "returned");
    // Only a command may start a new session.
    if (clears) return pi.sendUserMessage(`/hcom-clear ${ticket}`, { expandPromptTemplates: true });
    inHand = parcel;
    if (isPrompt) {
      // Another extension can swallow a prompt, and nothing would say so.
      note(parcel, "entering");
      return pi.sendUserMessage(text);
    }
    const message = { customType: "hcom", content: text, display: true, details: { ticket } };
    pi.sendMessage(message, { triggerTurn: true, deliverAs: "steer" });
  }

  pi.registerCommand("hcom-clear", {
    description: "Start a new session with this model and thinking level",
    async handler(ticket, context) {
      globalThis[CARRIED] = { model: context.model, thinking: pi.getThinkingLevel() };
      const { cancelled } = await context.newSession();
      delete globalThis[CARRIED];
      if (/^\w+$/.test(ticket)) note({ ticket }, cancelled ? "refused" : "entered");
    },
  });

  pi.on("session_start", async (_, context) => {
    // A subagent that runs inside this process has no UI, and is not the agent.
    if (context.mode !== "tui") return;
    const { model, thinking } = globalThis[CARRIED] ?? {};
    if (model) await pi.setModel(model);
    if (thinking) pi.setThinkingLevel(thinking);
    const lookSafely = () => {
      try {
        look(context);
      } catch { /* the launcher has taken it back */ }
    };
    watcher = watch(dirname(POST.parcel), lookSafely).unref();
    lookSafely();
  });
  pi.on("session_shutdown", () => {
    watcher?.close();
    if (!inHand?.isPrompt) settle("returned");
  });
  pi.on("agent_start", () => {
    isRunning = true;
    wasEscaped = false;
  });
  pi.on("message_end", ({ message: { role, details } }) => {
    const isOurs = inHand?.isPrompt ? role === "user" : details?.ticket === inHand?.ticket;
    if (isOurs) settle("entered");
  });
  // Escape discards a message that has not entered yet.
  pi.on("agent_settled", ({ aborted }) => {
    isRunning = false;
    wasEscaped = aborted;
    if (aborted && !inHand?.isPrompt) settle("returned");
  });
}
