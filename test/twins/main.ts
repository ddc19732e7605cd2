/** `deno task twins [HARNESS...] [--seed FIRST] [--count N] [--jobs N] [--no-shrink]` */
import { parseArgs } from "node:util";
import { ACTIONS } from "./actions.ts";
import { differenceAfter, type Sequence, sequenceOf, shrink } from "./twin.ts";

const { values, positionals } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: {
    seed: { type: "string", default: "1" },
    count: { type: "string", default: "10" },
    "no-shrink": { type: "boolean" },
    /** How many sequences run at once. */
    jobs: { type: "string", default: "2" },
  },
});
const shown = ({ harness, launch, steps }: Sequence) =>
  `${[harness, ...launch].join(" ")}: ${steps.join(", ")}`;

const runs = (positionals.length > 0 ? positionals : Object.keys(ACTIONS)).flatMap((harness) =>
  Array.from({ length: +values.count }, (_, at) => [harness, +values.seed + at] as const)
).values();

let [alike, different] = [0, 0];
await Promise.all(Array.from({ length: +values.jobs }, async () => {
  for (const [harness, seed] of runs) {
    const sequence = sequenceOf(harness, seed);
    const difference = await differenceAfter(sequence);
    const lines = [`seed ${seed} ${difference ? "DIFFERS" : "alike"}: ${shown(sequence)}`];
    if (difference) {
      different++;
      lines.push(difference);
      if (!values["no-shrink"]) lines.push(`shrunk to ${shown(await shrink(sequence))}`);
    } else alike++;
    console.log(lines.join("\n"));
  }
}));
console.log(`${alike} alike, ${different} different`);
Deno.exit(different > 0 ? 1 : 0);
