// What `opencode acp` lacks: a closed port, limits, word that a turn has begun, and a subagent's requests.
import { randomUUID } from "node:crypto";
import { Server } from "node:http";
import process from "node:process";
import { launch } from "./shared.js";

const HEADER = "x-baton-key";
const key = randomUUID();
let isShut = false;

function say(message) {
  process.stdout.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
}

/**
 * Any process of this user can read the password from the variables that OpenCode started with. So
 * its own requests get a key that exists only in its memory, and no other is served.
 */
function guardPort({ port }) {
  const { fetch } = globalThis;
  globalThis.fetch = Object.assign((input, options) => {
    const url = input instanceof Request ? new URL(input.url) : undefined;
    if (url?.port === port && /^(127\.0\.0\.1|localhost)$/.test(url.hostname)) {
      input.headers.set(HEADER, key);
    }
    return fetch(input, options);
  }, fetch);
  const { emit } = Server.prototype;
  Server.prototype.emit = function (name, request, answer, ...rest) {
    const isOwn = isShut && (name === "request" || name === "upgrade") &&
      String(this.address()?.port) === port;
    if (!isOwn || request.headers[HEADER] === key) {
      return emit.call(this, name, request, answer, ...rest);
    }
    answer.writeHead?.(403);
    answer.end();
    return true;
  };
}

/** Denials that are saved with the session, where they beat every config. None of them allows anything. */
async function denials(client) {
  const named = ["edit", "bash"].filter((name) =>
    process.env[`BATON_OPENCODE_DENY_${name.toUpperCase()}`]
  );
  // A name with an underscore is an MCP server's tool, or the permission to leave the folder.
  const others = launch.tools ? [...(await client.tool.ids()).data, "*_*"] : [];
  return [...named, ...others.filter((name) => !launch.tools.includes(name) && name !== "invalid")];
}

async function limit(client, { id, permission: own = [] }) {
  const isDenied = (name) => {
    const last = own.findLast((rule) => rule.permission === name);
    return last?.action === "deny" && last.pattern === "*";
  };
  const permission = (await denials(client)).filter((name) => !isDenied(name))
    .map((name) => ({ permission: name, pattern: "*", action: "deny" }));
  if (permission.length > 0) {
    await client.session.update({ path: { id }, body: { permission }, throwOnError: true });
  }
}

/**
 * Chooses the model as `opencode run` does. ACP ignores an agent's own model, and silently takes
 * another if the configured one is gone.
 */
async function asInARun(client, message) {
  if (message.model.variant === "default") delete message.model.variant;
  if (!launch.agentChoosesModel) return;
  const { model, variant } = (await client.app.agents()).data.find(({ name }) =>
    name === message.agent
  );
  const [, providerID, modelID] = /^([^/]+)\/(.+)/.exec((await client.config.get()).data.model) ??
    [];
  if (model) message.model = { ...model, variant: message.model.variant ?? variant };
  else if (modelID) message.model = { ...message.model, providerID, modelID };
}

/** ACP drops a subagent's request, and its turn would wait for good. This asks in its place. */
function relay(client, { id, sessionID, permission, patterns, metadata }, sessionId) {
  const ticket = `baton-${id}`;
  let heard = "";
  process.stdin.on("data", function listen(chunk) {
    heard = heard.slice(-1000) + chunk;
    const [, response] =
      new RegExp(`^\\{"jsonrpc":"2.0","id":"${ticket}".*"optionId":"(once|reject)"`, "m").exec(
        heard,
      ) ?? [];
    if (!response) return;
    process.stdin.off("data", listen);
    client.postSessionIdPermissionsPermissionId({
      path: { id: sessionID, permissionID: id },
      body: { response },
    });
  });
  const kind = { bash: "execute", edit: "edit" }[permission] ?? "other";
  const toolCall = {
    toolCallId: id,
    title: `${permission} ${patterns.join(", ")}, for a subagent`,
    kind,
    rawInput: metadata,
  };
  const options = [{ optionId: "once", kind: "allow_once" }, {
    optionId: "reject",
    kind: "reject_once",
  }];
  say({
    id: ticket,
    method: "session/request_permission",
    params: { sessionId, toolCall, options },
  });
}

let isGuarded = false;
/** The session that ACP has open, and whether its newest prompt has been announced. */
let open;

export function headlessHooks(client, serverUrl) {
  if (!isGuarded) guardPort(serverUrl);
  isGuarded = true;
  say({ method: "_baton/loaded" });
  return {
    async "chat.message"({ sessionID }, { message, parts }) {
      // Requests that were made before this plugin loaded have long been answered, and no tool has run.
      isShut = true;
      const session =
        (await client.session.get({ path: { id: sessionID }, throwOnError: true })).data;
      await limit(client, session);
      if (open && sessionID !== open.id) return;
      open = { id: sessionID, isAnnounced: false };
      const [part] = parts;
      if (part.text?.startsWith(launch.escape) && /^.\s*\//.test(part.text)) {
        part.text = part.text.slice(1);
      }
      await asInARun(client, message);
    },

    event({ event: { type, properties } }) {
      if (!open) return;
      const isOwn = properties.sessionID === open.id;
      if (type === "permission.asked" && !isOwn) relay(client, properties, open.id);
      if (
        type !== "session.status" || !isOwn || properties.status.type !== "busy" || open.isAnnounced
      ) return;
      open.isAnnounced = true;
      const update = { sessionUpdate: "user_message_chunk", content: { type: "text", text: "" } };
      say({ method: "session/update", params: { sessionId: open.id, update } });
    },
  };
}
