/** A thread's queue. Any server with the same home can change it, and the thread's UI then runs it. */
import { which } from "../../system/executable.ts";
import { asList, asObject } from "../../system/json.ts";
import { withoutMarks } from "../../system/owned.ts";
import { overStdio, RpcClient } from "../../system/rpc_client.ts";
import type { Parcel } from "../inbox.ts";
import type { Place } from "../session.ts";
import { INITIALIZE, INITIALIZED } from "./handshake.ts";
import { nativeBinary } from "./launcher.ts";

/** The server loads no thread. It is not the agent's, as it must still answer while that is stopped. */
async function withServer<T>(
  { env, cwd }: Place,
  act: (client: RpcClient) => Promise<T>,
): Promise<T> {
  const { program } = nativeBinary(which("codex", env, cwd) ?? "codex");
  await using client = new RpcClient(
    overStdio({ program, args: ["app-server"], cwd, env: withoutMarks(env) }),
  );
  await client.call("initialize", INITIALIZE);
  client.notify(INITIALIZED);
  return await act(client);
}

export function enqueue(
  { ticket, text }: Parcel,
  threadId: string,
  place: Place,
): Promise<unknown> {
  return withServer(place, (client) =>
    client.call("thread/queue/add", {
      threadId,
      input: [{ type: "text", text }],
      clientUserMessageId: ticket,
    }));
}

export function withdraw(ticket: string, threadId: string, place: Place): Promise<boolean> {
  return withServer(place, async (client) => {
    const { data } = await client.call("thread/queue/list", { threadId });
    const entry = asList(data).map(asObject).find((found) => found.clientUserMessageId === ticket);
    if (!entry) return false;
    const { deleted } = await client.call("thread/queue/delete", {
      threadId,
      queuedSubmissionId: entry.id,
    });
    return deleted === true;
  });
}
