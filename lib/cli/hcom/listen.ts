/** `hcom listen`: waits for the caller's own mail, and prints it. */
import { actingAs } from "../../agent/identity.ts";
import { labelled } from "../../mail/label.ts";
import { listen, mailboxOf, received } from "../../mail/listen.ts";
import { type Args, milliseconds } from "../../system/args.ts";
import { print, printJson, tell } from "../../system/output.ts";
import { Store } from "../../system/store.ts";

const DAY_SECONDS = "86400";

export async function listenForMail(args: Args): Promise<void> {
  const [seconds = args.get("timeout") ?? DAY_SECONDS] = args.expect(0, 1);
  const within = milliseconds("The timeout", seconds);
  const env = Deno.env.toObject();
  using store = new Store(env, { create: true });
  const box = mailboxOf(store, actingAs(store, env, args.get("name")));
  const end = await listen(
    box,
    env,
    { within },
    (mail) => args.has("json") ? printJson(received(mail)) : print(labelled(mail)),
  );
  if (end === "timeout") tell(`No mail came for ${box.name} in ${seconds} seconds.`);
  if (end === "arriving") tell(`Mail has come, and is going into ${box.name}'s conversation.`);
}
