/** A session's messages as a conversation. A message is read once it is whole. */
import {
  asNumber,
  asObject,
  asText,
  isObject,
  type JsonObject,
  parseObject,
} from "../../system/json.ts";
import type { Conversation, Entry } from "../conversation.ts";
import type { Outcome } from "../dialect.ts";
import { type Query, reading } from "./database.ts";

interface Message {
  id: string;
  at: number;
  info: JsonObject;
}

/** A position is a time in milliseconds, and how many messages of that millisecond have been read. */
const PER_MS = 1000;
const PAGE = 50;

function messages(query: Query, rest: string, ...values: (string | number)[]): Message[] {
  return query<{ id: string; at: number; data: string }>(
    `SELECT id, time_created AS at, data FROM message WHERE session_id = ? ${rest}`,
    ...values,
  ).map(({ id, at, data }) => ({ id, at, info: parseObject(data) ?? {} }));
}

function partsOf(query: Query, { id }: Message): JsonObject[] {
  return query<{ data: string }>("SELECT data FROM part WHERE message_id = ? ORDER BY id", id)
    .map(({ data }) => parseObject(data) ?? {});
}

function said({ type, text, tool, callID, state }: JsonObject): Entry[] {
  if (type === "text") {
    return text ? [{ kind: "message", role: "assistant", text: String(text) }] : [];
  }
  if (type !== "tool") return [];
  const call = { name: asText(tool) ?? "", callId: asText(callID) };
  const { input, output, error, status } = asObject(state);
  return [{ kind: "tool", ...call, input }, {
    kind: "tool-result",
    ...call,
    result: output ?? error,
    isError: status === "error",
  }];
}

function outcomeOf({ error, finish }: JsonObject, parts: JsonObject[]): Outcome | undefined {
  if (isObject(error)) {
    // A context that overflows is compacted, and the turn goes on.
    if (error.name === "ContextOverflowError") return undefined;
    if (error.name === "MessageAbortedError") return { status: "interrupted" };
    const { message, statusCode } = asObject(error.data);
    return {
      status: "failed",
      message: asText(message) ?? "The model failed.",
      httpStatus: asNumber(statusCode),
    };
  }
  const goesOn = finish === undefined || finish === "tool-calls" ||
    parts.some(({ type }) => type === "tool");
  return goesOn ? undefined : { status: "completed" };
}

function entriesOf(info: JsonObject, parts: JsonObject[]): Entry[] {
  if (info.role === "user") {
    const texts = parts.filter(({ type }) => type === "text");
    const isTyped = texts.some(({ synthetic, metadata }) =>
      !synthetic && !asObject(metadata).isMail
    );
    return [{ kind: "prompt", text: texts.map(({ text }) => text).join("\n"), isTyped }];
  }
  if (info.summary === true) {
    return [{ kind: "compaction", state: info.error ? "failed" : "compacted" }];
  }
  const { input, output, cache } = asObject(info.tokens);
  const outcome = outcomeOf(info, parts);
  return [...parts.flatMap(said), {
    kind: "usage",
    scope: "message",
    inputTokens: asNumber(input),
    outputTokens: asNumber(output),
    cacheReadTokens: asNumber(asObject(cache).read),
    cacheWriteTokens: asNumber(asObject(cache).write),
    costUsd: asNumber(info.cost),
    inputIncludesCache: false,
  }, ...outcome ? [{ kind: "end" as const, outcome }] : []];
}

export const conversation: Conversation = {
  lagMs: 0,

  position: ({ id, location }) =>
    reading(location, (query) => {
      const newest = messages(
        query,
        "AND time_created = (SELECT max(time_created) FROM message WHERE session_id = ?)",
        id,
        id,
      );
      return (newest[0]?.at ?? 0) * PER_MS + newest.length;
    }) ?? 0,

  since({ id, location }, position) {
    const entries: Entry[] = [];
    reading(location, (query) => {
      const from = Math.floor(position / PER_MS);
      const found = messages(query, "AND time_created >= ? ORDER BY time_created, id", id, from);
      const unread = found.filter(({ at }, index) => at > from || index >= position % PER_MS);
      const lastAnswer = unread.findLast(({ info }) => info.role === "assistant");
      for (const message of unread) {
        const { at, info } = message;
        const parts = partsOf(query, message);
        // An answer that a kill has cut off is never marked complete.
        const isUnfinished = message === lastAnswer && !asObject(info.time).completed;
        if (
          isUnfinished || (message === unread.at(-1) && info.role === "user" && parts.length === 0)
        ) break;
        entries.push(...entriesOf(info, parts));
        position = Math.max(position, at * PER_MS) + 1;
      }
    });
    return { entries, position };
  },

  async *newestFirst({ id, location }) {
    // What the person has undone stays in the database until their next prompt.
    let [before] = reading(
      location,
      (query) =>
        messages(
          query,
          "AND id = (SELECT revert ->> 'messageID' FROM session WHERE id = ?)",
          id,
          id,
        ),
    ) ?? [];
    while (true) {
      const page = reading(location, (query) =>
        messages(
          query,
          `AND (time_created, id) < (?, ?) ORDER BY time_created DESC, id DESC LIMIT ${PAGE}`,
          id,
          before?.at ?? Number.MAX_SAFE_INTEGER,
          before?.id ?? "",
        ).map((message) => [message, partsOf(query, message)] as const)) ?? [];
      for (const [message, parts] of page) {
        yield* entriesOf(message.info, parts).reverse();
        before = message;
      }
      if (page.length < PAGE) return;
    }
  },
};
