/** Runs one sequence on a plain harness that never stops, and on one that hcom breaks and continues. */
import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { agent, running, seeded } from "../hcom/agents.ts";
import { eventually } from "../lab/wait.ts";
import { ACTIONS, LAUNCHES } from "./actions.ts";
import { avoidingGaps } from "./gaps.ts";
import { Side } from "./side.ts";

export interface Sequence {
  harness: string;
  launch: string[];
  /** The names of actions, and breaks such as `stop+resume`. */
  steps: string[];
}

const ENDINGS = {
  stop: ({ lab }: Side, name: string) => lab.ok(["hcom", "stop", name]),
  kill: async ({ lab }: Side, name: string) => Deno.kill((await agent(lab, name)).pid, "SIGKILL"),
  tmux: ({ lab }: Side) => lab.tmux("kill-server"),
};
const BREAKS = Object.keys(ENDINGS).flatMap((end) =>
  ["resume", "fork", "ask"].map((way) => `${end}+${way}`)
);
/** A break of its own kind: the plain twin is cleared by hand. */
const RESET = "reset";

/** `ask` needs a saved conversation, and one that has had no turn is not saved. */
const ACCEPTED_REFUSAL = /has had no turn yet.*\[not-resumable\]/;

/** A turn, then eight actions with two breaks among them. Every third sequence also has a reset. */
export function sequenceOf(harness: string, seed: number): Sequence {
  // Neighbouring seeds would otherwise give like sequences.
  const below = seeded(parseInt(hash("sha256", `${harness} ${seed}`).slice(0, 7), 16) + 1);
  const oneOf = <T>(choices: T[]) => choices[below(choices.length)];
  const actions = ["turn", "turn", ...Object.keys(ACTIONS[harness])];
  const steps = Array.from({ length: 8 }, () => oneOf(actions));
  for (const _ of [1, 2]) steps.splice(1 + below(steps.length), 0, oneOf(BREAKS));
  const launch = oneOf(LAUNCHES[harness]);
  if (seed % 3 === 0) steps.splice(below(steps.length + 1), 0, "turn", RESET);
  return { harness, launch, steps: avoidingGaps({ harness, launch, steps: ["turn", ...steps] }) };
}

/** Breaks the agent and continues it. Returns the name that it has afterwards. */
async function interrupt(plain: Side, broken: Side, name: string, step: string) {
  const [end, way] = step.split("+");
  const { lab } = broken;
  await ENDINGS[end](broken, name);
  await eventually(`${name} to end`, async () => (await agent(lab, name)).status === "inactive");
  if (way === "ask") {
    const [turn] = [plain, broken].map((side) => side.nextTurn());
    const { code, stderr } = await lab.run(["hcom", "ask", name, turn[0]]);
    if (code === 0) await plain.converse(...turn);
    else if (!ACCEPTED_REFUSAL.test(stderr)) throw new Error(`hcom ask refused: ${stderr}`);
  }
  if (way !== "fork") {
    await broken.open(["hcom", "resume", name]);
    return name;
  }
  await broken.open(["hcom", "fork", name, "--as", `${name}a`]);
  // OpenCode shows its input box before it has made the fork.
  if (broken.harness === "opencode") await running(lab, `${name}a`).then(() => broken.rest());
  return `${name}a`;
}

/** A reset must keep what a clear keeps. Codex may refuse one that would lose a setting. */
async function reset(plain: Side, broken: Side, name: string) {
  const [[note, done]] = [plain, broken].map((side) => side.nextTurn());
  const { code, stderr } = await broken.lab.run(["hcom", "reset", name, "--note", note]);
  if (code !== 0 && /A clear would/.test(stderr)) return;
  if (code !== 0) throw new Error(`hcom reset failed: ${stderr}`);
  await broken.pane.shows(done);
  await broken.rest();
  await ACTIONS[plain.harness][plain.harness === "pi" ? "/new" : "/clear"](plain);
  await plain.converse(note, done);
}

/** How the twins differ after the sequence, or undefined if they do not. */
export async function differenceAfter({ harness, launch, steps }: Sequence) {
  await using plain = new Side(harness);
  await using broken = new Side(harness);
  const both = <T>(act: (side: Side) => Promise<T>) => Promise.all([plain, broken].map(act));
  let name = "luna";
  try {
    await both((side) => side.commit());
    await both((side) =>
      side.open([...side === plain ? [harness] : ["hcom", harness, "--as", name], ...launch])
    );
    for (const step of steps) {
      if (BREAKS.includes(step)) name = await interrupt(plain, broken, name, step);
      else if (step === RESET) await reset(plain, broken, name);
      else await both(ACTIONS[harness][step]);
    }
    const [wanted, found] = await both((side) => side.observe());
    return Object.keys(wanted).filter((key) => !isDeepStrictEqual(wanted[key], found[key]))
      .map((key) => `${key}: ${JSON.stringify(found[key])}, not ${JSON.stringify(wanted[key])}`)
      .join("\n") || undefined;
  } catch (error) {
    return `did not finish: ${error.message}`;
  }
}

/** Drops each step after the first turn that the difference does not need. */
export async function shrink(sequence: Sequence) {
  for (let at = sequence.steps.length - 1; at > 0; at--) {
    const shorter = { ...sequence, steps: sequence.steps.toSpliced(at, 1) };
    const isFair = isDeepStrictEqual(avoidingGaps(shorter), shorter.steps);
    if (isFair && await differenceAfter(shorter)) sequence = shorter;
  }
  return sequence;
}
