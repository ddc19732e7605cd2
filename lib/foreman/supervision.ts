/** Members, events and holds: what a foreman is in the middle of. A reset checks them and changes none. */
import { sameJson } from "../system/json.ts";
import { refuse } from "../system/refusal.ts";
import type { Ledger } from "./ledger.ts";
import type { Hold, Member, MemberEvent } from "./model.ts";
import { exactly, invalid, list, oneOf, recordId, text } from "./shape.ts";

const sameSet = (a: string[], b: string[]): boolean => sameJson(a.toSorted(), b.toSorted());

function activeMembers(ledger: Ledger): string[] {
  return ledger.all("member").filter(({ status }) => status === "active").map(({ id }) => id);
}

export function openHolds(ledger: Ledger): Hold[] {
  return ledger.all("hold").filter(({ resumed_at }) => resumed_at === null);
}

export function pendingEvents(ledger: Ledger): MemberEvent[] {
  return ledger.all("event").filter(({ acknowledged }) => !acknowledged);
}

function assertNoPendingEvent(ledger: Ledger): void {
  const [pending] = pendingEvents(ledger);
  if (pending) {
    throw refuse(
      "events_pending",
      `Event ${pending.id} is pending. Deal with it, then run \`foreman event ack ${pending.id}\`.`,
    );
  }
}

/** Whether a hold is open, and nothing has happened since it was recorded. */
export function isCurrent(ledger: Ledger, hold: Hold): boolean {
  return hold.resumed_at === null && hold.event_count === ledger.all("event").length &&
    sameSet(hold.dispositions.map(({ member }) => member), activeMembers(ledger));
}

/**
 * Refuses a reset while a hold waits for the user or an event is pending. If members are active,
 * the only current hold must be one with the stow's id.
 */
export function assertAtRest(ledger: Ledger, stow: string): void {
  const holds = openHolds(ledger);
  const waiting = holds.find(({ kind }) => kind === "waiting_for_user");
  if (waiting) {
    throw refuse(
      "user_hold_open",
      `Hold ${waiting.id} waits for the user. Once they have answered, run \`foreman hold resume\`.`,
    );
  }
  assertNoPendingEvent(ledger);
  const current = holds.filter((hold) => isCurrent(ledger, hold)).map(({ id }) => id);
  if (activeMembers(ledger).length === 0 || sameJson(current, [stow])) return;
  throw refuse(
    "handoff_hold_required",
    `Members are active. Resolve them, or record one handoff hold with the id ${stow}: \`foreman hold add\`.`,
  );
}

export function addMember(ledger: Ledger, { id, principal, task }: Omit<Member, "status">): Member {
  const member: Member = { id: recordId(id), status: "active", principal, task };
  const saved = ledger.store.transaction(() =>
    ledger.find("member", id) ?? ledger.put("member", member)
  );
  if (sameJson(saved, member)) return saved;
  throw refuse("record_conflict", `Member ${id} exists with other content. Use a new id.`);
}

export function addEvent(ledger: Ledger, member: string, note: string): MemberEvent {
  return ledger.store.transaction(() => {
    ledger.need("member", member);
    const id = String(ledger.all("event").length + 1);
    return ledger.put("event", {
      id,
      at: new Date().toISOString(),
      member,
      note: text(note, "A note"),
      acknowledged: false,
    });
  });
}

export function addHold(ledger: Ledger, input: unknown): Hold {
  const record = exactly(input, "A hold", [
    "id",
    "kind",
    "resume_condition",
    "evidence",
    "dispositions",
  ]);
  const given = {
    id: recordId(record.id),
    kind: oneOf(record.kind, "kind", ["waiting_for_user", "handoff"]),
    resume_condition: text(record.resume_condition, "resume_condition"),
    evidence: list(record.evidence, "evidence", text),
    dispositions: list(record.dispositions, "dispositions", (value, what) => {
      const { member, outcome, evidence } = exactly(value, what, ["member", "outcome", "evidence"]);
      return {
        member: text(member, `${what}.member`),
        outcome: text(outcome, `${what}.outcome`),
        evidence: text(evidence, `${what}.evidence`),
      };
    }),
  };
  return ledger.store.transaction(() => {
    assertNoPendingEvent(ledger);
    const active = activeMembers(ledger);
    if (!sameSet(given.dispositions.map(({ member }) => member), active)) {
      throw invalid(
        `dispositions must have one entry for each active member (${active.join(", ") || "none"})`,
      );
    }
    const hold: Hold = { ...given, event_count: ledger.all("event").length, resumed_at: null };
    const earlier = ledger.find("hold", hold.id) ?? hold;
    // A handoff hold must have its stow's id, so one that is out of date may be replaced under that
    // id.
    const renews = earlier.kind === "handoff" && hold.kind === "handoff" &&
      !isCurrent(ledger, earlier);
    if (renews || sameJson(earlier, hold)) return ledger.put("hold", hold);
    throw refuse("record_conflict", `Hold ${hold.id} exists with other content. Use a new id.`);
  });
}

/** Resumes the open holds: all of them or none, so that none is resumed unread. */
export function resumeHolds(ledger: Ledger, ids: string[]): Hold[] {
  return ledger.store.transaction(() => {
    const open = openHolds(ledger);
    const names = open.map(({ id }) => id);
    if (!sameSet(names, ids)) {
      throw refuse(
        "record_conflict",
        `Name exactly the open holds: ${names.join(" ") || "there are none"}.`,
      );
    }
    return open.map((hold) =>
      ledger.put("hold", { ...hold, resumed_at: new Date().toISOString() })
    );
  });
}
