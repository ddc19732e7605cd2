/** `deno task twins [HARNESS...] [--seed FIRST] [--count N] [--no-shrink]` */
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
  },
});
const shown = ({ harness, launch, steps }: Sequence) =>
  `${[harness, ...launch].join(" ")}: ${steps.join(", ")}`;

let [alike, different] = [0, 0];
for (const harness of positionals.length > 0 ? positionals : Object.keys(ACTIONS)) {
  for (let seed = +values.seed; seed < +values.seed + +values.count; seed++) {
    const sequence = sequenceOf(harness, seed);
    const difference = await differenceAfter(sequence);
    console.log(`seed ${seed} ${difference ? "DIFFERS" : "alike"}: ${shown(sequence)}`);
    if (!difference) {
      alike++;
      continue;
    }
    different++;
    console.log(difference);
    if (!values["no-shrink"]) console.log(`shrunk to ${shown(await shrink(sequence))}`);
  }
}
console.log(`${alike} alike, ${different} different`);
Deno.exit(different > 0 ? 1 : 0);
