// Runs inside Claude Code, beside the reporter. It submits the parcels that the launcher leaves in
// POST, lists the open approvals in REQUESTS_FILE, and gives them the answers that come from outside.

/** The parcel that has been taken, until Claude says what came of it. */
let inHand;
/** By id, each approval whose dialog may be open. */
const requests = new Map();

let listing = Promise.resolve();

/** These reasons for a drop mean that the person pressed Escape, so the text may be sent again. */
const ESCAPED = /removed from the queue|nobody has sent input/;

async function take($, path) {
  if (!await $.fs.exists(path)) return undefined;
  await $.fs.rename(path, `${path}.taken`);
  const text = await $.fs.read(`${path}.taken`);
  await $.fs.remove(`${path}.taken`);
  return JSON.parse(text);
}

function note($, { ticket }, receipt) {
  return $.fs.write(`${POST.receipts}/${ticket}`, receipt);
}

async function isInTheWay($, { session, yields }) {
  return (session && session !== await $.session.id()) ||
    (yields && (await $.prompt.read()).text !== "");
}

function enter($, { text, isPrompt, clears }) {
  if (clears) return $.command.run({ command: "clear" });
  return $.prompt.submit(isPrompt ? { text, asUser: true } : { text, wait: false });
}

/** `drop` is Claude's reason for not taking a parcel, if it has one. */
function receiptFor(drop) {
  if (drop === undefined) return "entered";
  return ESCAPED.test(drop) ? "returned" : "refused";
}

async function submit($, parcel) {
  if (await isInTheWay($, parcel)) return await note($, parcel, "returned");
  inHand = parcel;
  const { drop } = await enter($, parcel).catch((error) => ({ drop: String(error) }));
  inHand = undefined;
  await note($, parcel, receiptFor(drop));
}

function list($) {
  const open = [...requests].map(([id, { event }]) => ({ id, ...event }));
  listing = listing.then(async () => {
    await $.fs.write(`${REQUESTS_FILE}.new`, JSON.stringify({ open }));
    await $.fs.rename(`${REQUESTS_FILE}.new`, REQUESTS_FILE);
  }).catch(() => {});
}

function close($, id, result) {
  requests.get(id)?.settle(result);
  if (requests.delete(id)) list($);
}

async function look($) {
  const reply = await take($, POST.answer).catch(() => {});
  if (reply) {
    const isOpen = requests.has(reply.request);
    close($, reply.request, { decision: reply.answer });
    await note($, reply, isOpen ? "entered" : "refused");
  }
  const parcel = await take($, POST.parcel).catch(() => {});
  if (parcel) void submit($, parcel);
}

/** A background session loads this plugin too, and is not the agent. */
async function isAgent($) {
  return await $.env.get("CLAUDE_CODE_SESSION_KIND") !== "bg";
}

/**
 * A module cannot watch a file, so a child reads the FIFO that the launcher writes to after each
 * post.
 */
async function listen($) {
  await look($);
  for await (const _ of $.process.spawn({ argv: ["cat", POST.bell] })) await look($);
}

/**
 * Keeps a hook alive until `settled` resolves. Claude ends a hook after some seconds, but does not
 * count the time that it spends waiting for a child.
 */
async function holdUntil($, settled) {
  const child = $.process.spawn({ argv: ["cat", POST.bell] });
  void (async () => {
    for await (const _ of child) await look($);
  })().catch(() => {});
  const result = await settled;
  void child.return();
  return result;
}

/** Runs while the dialog is shown. Whoever answers first decides, the person's own hooks included. */
async function relay($, event, next) {
  if (!await isAgent($)) return next(event);
  const { tool_name, tool_input: input, permission_suggestions, cwd } = event;
  const id = `${await $.clock.now()}-${Math.random()}`;
  // A subagent's dialog opens only once its hooks have ended, so nothing can answer it from here.
  const isHeld = !event.agent_id;
  const shown = { tool_name, input, permission_suggestions, cwd, isHeld };
  const settled = new Promise((settle) => requests.set(id, { settle, event: shown }));
  if (isHeld) next.signal.addEventListener("abort", () => close($, id));
  const theirs = next(event);
  theirs.then((result) => result?.decision && close($, id, result), () => {});
  list($);
  if (!isHeld) return theirs;
  return await holdUntil($, settled) ?? theirs;
}

export function register(on) {
  on("session.start", async ($, event, next) => {
    const started = await next(event);
    if (await isAgent($)) void listen($).catch(() => {});
    return started;
  });
  on("session.append", { door: ["prompt", "delivery"] }, async ($, event, next) => {
    const isOurs = inHand?.isPrompt || (inHand && JSON.stringify(event).includes(inHand.ticket));
    if (isOurs) await note($, inHand, "entering");
    return next(event);
  });
  on("classic.PermissionRequest", ($, event, next) => relay($, event, next));
  // No event reports the person's approval, so a request is closed when its tool starts to run.
  on("tool.run", ($, event, next) => {
    const [id] = [...requests].find(([, { event: { tool_name, input } }]) =>
      tool_name === event.tool &&
      Object.keys(input).every((key) =>
        JSON.stringify(input[key]) === JSON.stringify(event[key])
      )
    ) ?? [];
    close($, id);
    return next(event);
  });
  // The next request can be raised before Claude says that the last dialog has closed.
  on("session.state", ($, event, next) => {
    for (const [id, request] of requests) {
      if (event.status === "waiting") request.wasShown = true;
      else if (request.wasShown) close($, id);
    }
    return next(event);
  });
}
