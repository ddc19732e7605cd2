/** `hcom mail`: shows the mail that has not arrived, and lets the user release or drop it. */
import { wake } from "../../agent/folders.ts";
import { whoCalls } from "../../agent/identity.ts";
import { currentRecord, instanceOf, needName, recordOf } from "../../agent/lookup.ts";
import { sweep } from "../../agent/sweep.ts";
import { labelled } from "../../mail/label.ts";
import { received } from "../../mail/listen.ts";
import { Mailbox } from "../../mail/mailbox.ts";
import type { Mail } from "../../mail/model.ts";
import { whereItIs } from "../../mail/report.ts";
import { recover } from "../../mail/settle.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { type Env, withChanges } from "../../system/environment.ts";
import { print, printJson, tell } from "../../system/output.ts";
import { refuse } from "../../system/refusal.ts";
import { Store } from "../../system/store.ts";

function boxesOf(store: Store, typed: string | undefined): Mailbox[] {
  const principals = typed === undefined
    ? store.all<{ id: string }>("SELECT id FROM principals UNION SELECT ''").map(({ id }) => id)
    : [currentRecord(store, needName(store, typed)).id];
  return principals.map((principal) => new Mailbox(store, principal));
}

/** A stopped agent's last attempt is settled first, so that what is shown is final. */
async function undelivered(box: Mailbox, env: Env): Promise<Mail[]> {
  const agent = recordOf(box.store, box.principal);
  if (agent && !instanceOf(box.store, agent.name)) {
    await recover(box, { env: withChanges(env, agent.variables), cwd: agent.directory });
  }
  return box.inState(["waiting", "sending", "held", "paused", "refused", "unknown"])
    .filter(({ process }) => !process);
}

function decide(box: Mailbox, mail: Mail[], releases: boolean): void {
  const meant = mail.filter(({ state }) =>
    releases ? ["held", "paused", "refused"].includes(state) : state !== "sending"
  );
  if (releases) box.release(meant);
  else for (const one of meant) box.move([one], one.state, "dropped");
  wake(box.store, box.name);
  const ids = meant.map(({ id }) => id).join(", ") || "nothing";
  print(`${box.name}: ${releases ? "released" : "dropped"} ${ids}`);
}

export async function mail(args: Args): Promise<void> {
  const [typed] = args.expect(0, 1) as (string | undefined)[];
  const [releases, drops] = [args.has("release"), args.has("drop")];
  if ((releases || drops) && (typed === undefined || releases === drops)) {
    throw new UsageError("Name an agent, and pass either --release or --drop.");
  }
  const only = args.whole("id", Number.MAX_SAFE_INTEGER);
  const env = Deno.env.toObject();
  using store = new Store(env);
  if (whoCalls(store, env).isAgent) {
    throw refuse(
      "person-only",
      "Held mail is for the user to read and release. An agent reads its own with `hcom listen`.",
    );
  }
  sweep(store);
  const found: { name: string; mail: Mail }[] = [];
  for (const box of boxesOf(store, typed)) {
    const pending = await undelivered(box, env);
    const mail = pending.filter(({ id }) => only === undefined || id === only);
    if (releases || drops) return decide(box, mail, releases);
    found.push(...mail.map((one) => ({ name: box.name, mail: one })));
  }
  found.sort((a, b) => a.mail.id - b.mail.id);
  if (args.has("json")) {
    return printJson(
      found.map(({ name, mail }) => ({
        ...received(mail),
        to: name,
        principal: mail.principal,
        state: mail.state,
      })),
    );
  }
  if (found.length === 0) return tell("All mail has arrived.");
  print(
    found.map(({ name, mail }) =>
      `For ${name}: ${whereItIs(store, { ...mail, name })}\n${labelled(mail)}`
    ).join("\n\n"),
  );
}
