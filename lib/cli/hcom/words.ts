/**
 * `hcom words`: prints names, tags or addresses for shell completions. They need no quoting, as no
 * name or tag has a character that a shell would act on.
 */
import { type Agent, runningAgents, stoppedAgents } from "../../agent/views.ts";
import type { Args } from "../../system/args.ts";
import { print } from "../../system/output.ts";
import { Store } from "../../system/store.ts";

export function words(args: Args): void {
  const [kind] = args.expect(1);
  using store = new Store(Deno.env.toObject());
  const agents = [
    ...kind === "stopped" ? [] : runningAgents(store),
    ...kind === "running" ? [] : stoppedAgents(store),
  ];
  const wordsOf = ({ name, tag }: Agent): string[] => {
    if (kind === "tags") return tag ? [tag] : [];
    if (kind === "addresses") return tag ? [`@${name}`, `@${tag}-`] : [`@${name}`];
    return [name];
  };
  new Set(agents.flatMap(wordsOf)).forEach((word) => print(word));
}
