/** `hcom attend`, which a new tmux window runs to start the agent that was reserved for it. */
import { attend } from "../../live/attend.ts";
import type { Args } from "../../system/args.ts";
import { tell } from "../../system/output.ts";
import { messageOf } from "../../system/refusal.ts";
import { Store } from "../../system/store.ts";

export async function attendWindow(args: Args): Promise<number> {
  const env = Deno.env.toObject();
  using store = new Store(env);
  return await attend(store, args.expect(1)[0], env, (error) => tell(`hcom: ${messageOf(error)}`));
}
