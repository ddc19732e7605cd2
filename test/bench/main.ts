/** `deno task bench [GROUP... [HARNESS...]]`. It reports ratios, and fails on nothing. */
import { agents } from "./agents.ts";
import { commands } from "./commands.ts";
import { lifecycle } from "./lifecycle.ts";
import { mail } from "./mail.ts";
import { report } from "./measure.ts";
import { reset } from "./reset.ts";
import { responses } from "./responses.ts";
import { session } from "./session.ts";
import { largeStore, sessions } from "./sessions.ts";
import { watcher } from "./watcher.ts";

for (
  const [name, group] of Object.entries({
    sessions,
    store: largeStore,
    responses,
    session,
    agents,
    commands,
    watcher,
    mail,
    lifecycle,
    reset,
  })
) {
  if (Deno.args.length === 0 || Deno.args.includes(name)) await group();
}
report();
