/** The commands that bind a foreman, list the bindings, and write a foreman's records. */
import { currentRecord, needName, recordOf } from "../../agent/lookup.ts";
import { bind } from "../../foreman/binding.ts";
import { allBindings } from "../../foreman/ledger.ts";
import { invalid } from "../../foreman/shape.ts";
import { saveStow } from "../../foreman/stow.ts";
import { addEvent, addHold, addMember, resumeHolds } from "../../foreman/supervision.ts";
import { assertNoDelivery } from "../../reset/workers.ts";
import { UsageError } from "../../system/args.ts";
import { table } from "../../system/columns.ts";
import { type JsonObject, parseObject } from "../../system/json.ts";
import { readInput } from "../input.ts";
import type { Context, Reply } from "./context.ts";

async function readRecord({ args }: Context): Promise<JsonObject> {
  const record = parseObject(await readInput("--record", args.need("record"), 1));
  if (record) return record;
  throw invalid("--record is not one JSON object; comments and trailing commas are not JSON");
}

export async function bindPane({ args, env, store }: Context): Promise<Reply> {
  args.expect(0);
  const binding = await bind(store, {
    pane: args.get("pane"),
    socket: args.get("socket"),
    assertMayTake: assertNoDelivery,
    takeOver: args.get("take-over"),
    env,
  });
  const { runtime, session, pane, generation } = binding;
  return {
    json: binding,
    summary:
      `Bound ${runtime} session ${session} in pane ${pane?.id} (generation ${generation}).\nNext: foreman stow --record FILE`,
  };
}

export function list({ args, store }: Context): Reply {
  args.expect(0);
  const bindings = allBindings(store);
  const rows = bindings.map((
    { id, runtime, pane, at, cwd },
  ) => [id, runtime, pane?.id ?? "-", at, cwd]);
  return {
    json: bindings,
    summary: rows.length === 0
      ? "No foreman is bound. Next: foreman bind, from its own tool call"
      : table([["ID", "HARNESS", "PANE", "BOUND", "FOLDER"], ...rows]),
  };
}

export async function stow(context: Context): Promise<Reply> {
  context.args.expect(0);
  const saved = await saveStow(context.ledger(), await readRecord(context));
  const { id } = saved.record;
  return {
    json: saved,
    summary: `Stow ${id} ${
      saved.replayed ? "was already" : "is"
    } saved.\nNext: foreman reset --explicit-reset --stow ${id}`,
  };
}

function principalOf({ args, store }: Context): string | null {
  const [agent, principal] = [args.get("agent"), args.get("principal")?.toLowerCase()];
  if (agent !== undefined && principal !== undefined) {
    throw new UsageError("Pass --agent or --principal, not both.");
  }
  if (principal !== undefined && !recordOf(store, principal)) {
    throw invalid("--principal is not one that hcom has on record");
  }
  return agent === undefined ? principal ?? null : currentRecord(store, needName(store, agent)).id;
}

export function member(context: Context): Reply {
  const [verb, id] = context.args.expect(2);
  if (verb !== "add" && verb !== "resolve") throw new UsageError("Say add or resolve.");
  const saved = verb === "add"
    ? addMember(context.ledger().bound(), {
      id,
      principal: principalOf(context),
      task: context.args.get("task") ?? null,
    })
    : context.ledger().bound().update("member", id, () => ({ status: "resolved" }));
  return { json: saved, summary: `Member ${id} is ${saved.status}.` };
}

export function event(context: Context): Reply {
  const [verb, ...words] = context.args.expect(2, Infinity);
  if (verb === "add" && words.length === 2) {
    const saved = addEvent(context.ledger().bound(), words[0], words[1]);
    return {
      json: saved,
      summary: `Event ${saved.id} is pending.\nNext: foreman event ack ${saved.id}`,
    };
  }
  if (verb !== "ack") {
    throw new UsageError("Say add with a member and a quoted note, or ack with numbers.");
  }
  const ledger = context.ledger().bound();
  const saved = ledger.store.transaction(() =>
    words.map((id) => ledger.update("event", id, () => ({ acknowledged: true })))
  );
  return { json: saved, summary: `Acknowledged ${words.join(", ")}.` };
}

export async function hold(context: Context): Promise<Reply> {
  const [verb, ...ids] = context.args.expect(1, Infinity);
  if (verb === "resume") {
    return { json: resumeHolds(context.ledger().bound(), ids), summary: "No hold is open now." };
  }
  if (verb !== "add" || ids.length > 0) {
    throw new UsageError("Say add with --record, or resume with ids.");
  }
  const saved = addHold(context.ledger().bound(), await readRecord(context));
  return {
    json: saved,
    summary:
      `Hold ${saved.id} is open.\nNext, once its condition is met: foreman hold resume ${saved.id}`,
  };
}
