/** `hcom HARNESS`: launches one or more new agents. */
import { launching } from "../../agent/intent.ts";
import { Args, flagName, UsageError } from "../../system/args.ts";
import { realFolder } from "../../system/files.ts";
import { Store } from "../../system/store.ts";
import { assertNoName } from "./caller.ts";
import { carryOut, namingOf, together } from "./carry_out.ts";
import { LAUNCH_FLAGS } from "./flags.ts";

/** Takes hcom's own flags out of a command line that is otherwise the harness's. */
function divide(raw: readonly string[]): [own: string[], native: string[]] {
  const [own, native, left]: string[][] = [[], [], [...raw]];
  while (left.length > 0 && left[0] !== "--") {
    const name = flagName(left[0])?.slice(2) ?? "";
    const flag = Object.hasOwn(LAUNCH_FLAGS, name) ? LAUNCH_FLAGS[name] : undefined;
    const hasSeparateValue = flag?.value && !left[0].includes("=");
    const words = left.splice(0, hasSeparateValue ? 2 : 1);
    (flag ? own : native).push(...words);
  }
  return [own, [...native, ...left]];
}

const MOST_AT_ONCE = 50;

function countOf(args: Args): number {
  const count = Number(args.get("count") ?? 1);
  if (!Number.isInteger(count) || count < 1 || count > MOST_AT_ONCE) {
    throw new UsageError(`Launch from 1 to ${MOST_AT_ONCE} agents at once.`);
  }
  if (count > 1 && args.has("as")) {
    throw new UsageError("Each agent needs a name of its own. Group them with --tag.");
  }
  return count;
}

export async function launch(_: Args, [harness, ...raw]: string[]): Promise<number> {
  const [own, native] = divide(raw);
  const args = await Args.parse(LAUNCH_FLAGS, own);
  args.expect(0);
  const env = Deno.env.toObject();
  const folder = args.get("dir") ?? ".";
  const cwd = realFolder(folder);
  if (!cwd) throw new UsageError(`${folder || "An empty path"} is not a folder.`);
  const count = countOf(args);
  const intent = await launching(harness, native, { env, cwd }, namingOf(args));
  using store = new Store(env, { create: true });
  assertNoName(store, intent.prompt, (name) => `hcom resume ${name}`);
  const inWindow = args.has("terminal") || args.has("count");
  return await together(
    Array.from({ length: count }, () => carryOut(store, intent, args, inWindow)),
  );
}
