import { type EventFilter, lastStop, readEvents } from "../../agent/events.ts";
import { sweep } from "../../agent/liveness.ts";
import { instanceOf, needName, recordOf } from "../../agent/lookup.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { printJson } from "../../system/output.ts";
import { refuse } from "../../system/refusal.ts";
import { Store } from "../../system/store.ts";

function filterOf(store: Store, args: Args): EventFilter {
  const [agent, principal] = [args.get("agent"), args.get("principal")?.toLowerCase()];
  if (agent !== undefined && principal !== undefined) {
    throw new UsageError("Pass --agent or --principal, not both.");
  }
  if (agent !== undefined) {
    const name = needName(store, agent);
    return {
      instance: name,
      principal: (instanceOf(store, name) ?? lastStop(store, name))?.principal,
    };
  }
  if (
    principal === undefined || recordOf(store, principal) ||
    readEvents(store, { principal }, 1).length > 0
  ) return { principal };
  throw refuse(
    "unknown-agent",
    `No agent has had the principal ${principal}. \`hcom list --stopped --json\` shows them.`,
  );
}

export async function events(args: Args): Promise<void> {
  args.expect(0);
  using store = new Store(Deno.env.toObject(), { create: args.has("follow") });
  // A crash leaves no event of its own; the sweep writes it.
  sweep(store);
  const filter = filterOf(store, args);
  const count = args.whole("last", 1_000_000) ?? 20;
  const past = readEvents(store, filter, Math.max(count, 1));
  if (count > 0) past.forEach(printJson);
  if (!args.has("follow")) return;
  let seen = past.at(-1)?.id ?? 0;
  await store.until(() => {
    sweep(store);
    for (const event of readEvents(store, filter, -1, seen)) {
      printJson(event);
      seen = event.id;
    }
    return false;
  }, { every: 2000 });
}
