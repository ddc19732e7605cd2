// Submits the parcels that the launcher leaves in the post, and passes on its answers to requests.
import { existsSync, readFileSync, renameSync, rmSync, watch, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { launch } from "./shared.js";
import { isOpen, isWorking, wasEscaped } from "./ui_reporter.js";

function take(path) {
  if (!existsSync(path)) return undefined;
  renameSync(path, `${path}.taken`);
  const text = readFileSync(`${path}.taken`, "utf8");
  rmSync(`${path}.taken`);
  return JSON.parse(text);
}

function note({ ticket }, receipt) {
  writeFileSync(`${launch.tracking.post.receipts}/${ticket}`, receipt, { mode: 0o600 });
}

/** Goes to another screen, whose input box gets the draft of this one. */
async function navigate({ api, box }, ...route) {
  const draft = JSON.parse(JSON.stringify(box.current?.current ?? {}));
  api.route.navigate(...route);
  await api.renderer.idle();
  if (draft.input && !box.current?.current.input) box.current?.set(draft);
}

/** Sends text with the settings that the UI shows. Without them, OpenCode would switch to its defaults. */
export async function submit(screen, { text, isPrompt }) {
  const { session: sessions } = screen.api.client;
  const { agent, model, variant } = screen.settings();
  const shown = screen.session();
  const sessionID = shown?.id ??
    (await sessions.create({
      agent,
      model: { providerID: model.providerID, id: model.modelID, variant },
    }, { throwOnError: true })).data.id;
  const parts = [{ type: "text", text, ...(!isPrompt && { metadata: { isMail: true } }) }];
  await sessions.promptAsync({ sessionID, agent, model, variant, parts }, { throwOnError: true });
  if (!shown) await navigate(screen, "session", { sessionID });
  return sessionID;
}

function isInTheWay(screen, { session, yields, isPrompt }) {
  const id = screen.id();
  if (!id || (isPrompt && isWorking(id))) return true;
  if (!session) return wasEscaped(id);
  return session !== id || (yields && (wasEscaped(id) || !!screen.box.current?.current.input));
}

export function listen(screen) {
  const { api } = screen;
  const { post } = launch.tracking;
  /** The parcel that has been given to OpenCode, until it is in the conversation. */
  let inHand;

  function settle(receipt) {
    if (inHand) note(inHand, receipt);
    inHand = undefined;
  }

  async function answer({ request: requestID, answer, ticket }) {
    const isTaken = isOpen(requestID) &&
      !(await api.client.permission.reply({ requestID, ...answer })).error;
    note({ ticket }, isTaken ? "entered" : "refused");
  }

  async function deliver(parcel) {
    if (isInTheWay(screen, parcel)) return note(parcel, "returned");
    if (parcel.clears) return navigate(screen, "home").then(() => note(parcel, "entered"));
    note(inHand = parcel, "entering");
    await submit(screen, parcel).catch(() => settle("refused"));
  }

  async function look() {
    const [reply, parcel] = [take(post.answer), take(post.parcel)];
    await Promise.all([reply && answer(reply), parcel && deliver(parcel)]);
  }

  // A prompt is saved before its turn begins. Until the report says so, the agent would seem to be done.
  function settleOnceWorking() {
    if (!isWorking(inHand?.savedIn)) return;
    const parcel = inHand;
    setTimeout(() => inHand === parcel && settle("entered"));
  }
  api.event.on("message.part.updated", ({ properties: { part } }) => {
    if (part.text !== undefined && part.text === inHand?.text) inHand.savedIn = part.sessionID;
    settleOnceWorking();
  });
  api.event.on("session.status", settleOnceWorking);
  // The launcher may have taken back what woke this.
  const lookSafely = () => void look().catch(() => {});
  watch(dirname(post.parcel), lookSafely).unref();
  lookSafely();
}
