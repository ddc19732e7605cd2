/**
 * Adds messages to a thread's queue and takes them back. Any app-server with the same home can
 * change the queue, and the thread's UI then runs what is in it.
 */
import { asList, asObject } from "../../system/json.ts";
import type { Parcel } from "../inbox.ts";
import type { Place } from "../session.ts";
import { sideServer } from "./side_server.ts";

export async function enqueue(
  { ticket, text }: Parcel,
  threadId: string,
  place: Place,
): Promise<void> {
  await using client = await sideServer(place);
  await client.call("thread/queue/add", {
    threadId,
    input: [{ type: "text", text }],
    clientUserMessageId: ticket,
  });
}

export async function withdraw(ticket: string, threadId: string, place: Place): Promise<boolean> {
  await using client = await sideServer(place);
  const { data } = await client.call("thread/queue/list", { threadId });
  const entry = asList(data).map(asObject).find((found) => found.clientUserMessageId === ticket);
  if (!entry) return false;
  const { deleted } = await client.call("thread/queue/delete", {
    threadId,
    queuedSubmissionId: entry.id,
  });
  return deleted === true;
}
