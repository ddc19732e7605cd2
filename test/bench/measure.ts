/** Ratios of medians, with the two sides taking turns so that both see the same machine. */
import { table } from "../../lib/system/columns.ts";
import { AGENTS } from "../lab/harnesses.ts";
import type { Lab } from "../lab/lab.ts";

const rows = [["case", "measured", "baseline", "ratio", "target", ""]];
const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The harnesses that the command line names, or else all. */
export function measured() {
  const named = AGENTS.filter((name) => Deno.args.includes(name));
  return named.length > 0 ? named : AGENTS;
}

/** One sample: it returns its own figure, or else it is timed whole. */
type Sample = () => unknown;

async function take(sample: Sample) {
  const start = performance.now();
  const own = await sample();
  return typeof own === "number" ? own : performance.now() - start;
}

export async function compare(
  name: string,
  target: number,
  subject: Sample,
  baseline: Sample,
  { runs = 31, unit = "ms" } = {},
) {
  console.error(`measuring ${name}`);
  const pairs = [];
  // The first pair warms the caches.
  for (let run = 0; run <= runs; run++) pairs.push([await take(subject), await take(baseline)]);
  const [ours, theirs] = [0, 1].map((side) => median(pairs.slice(1).map((pair) => pair[side])));
  const ratio = ours / theirs;
  rows.push([
    name,
    `${ours.toFixed(1)} ${unit}`,
    `${theirs.toFixed(1)} ${unit}`,
    ratio.toFixed(target < 0.1 ? 4 : 2),
    String(target),
    ratio <= target ? "met" : "MISSED",
  ]);
}

/** Looks as often as a script could. */
export async function spin(check: () => unknown) {
  const end = performance.now() + 60_000;
  while (!await check()) {
    if (performance.now() > end) throw new Error(`Timed out waiting for ${check}`);
    await new Promise((resolve) => setTimeout(resolve, 2));
  }
}

export const report = () => console.log(table(rows));

/** A whole process in the lab, which must succeed and print `expected`. */
export function process(lab: Lab, [program, ...args]: string[], expected = "", env = {}) {
  return () => {
    const { success, stdout, stderr } = new Deno.Command(program, {
      args,
      cwd: lab.cwd,
      clearEnv: true,
      env: { ...lab.env, ...env },
    }).outputSync();
    const [out, error] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
    if (!success || !out.includes(expected)) {
      throw new Error(`${program} ${args.join(" ")}: ${out}${error}`);
    }
    return { out, error };
  };
}

export const denoRun = (
  lab: Lab,
  name: string,
  code: string,
) => [Deno.execPath(), "run", "-A", "--no-config", lab.write(name, code)];
export const emptyRun = (lab: Lab) => process(lab, denoRun(lab, "empty.ts", ""));
