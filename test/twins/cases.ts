/** Short sequences that each stand for one kind of fault, and one seeded sequence for each harness. */
import assert from "node:assert/strict";
import { needs } from "../lab/lab.ts";
import { LAUNCHES } from "./actions.ts";
import { differenceAfter, type Sequence, sequenceOf } from "./twin.ts";

function twinTest(name: string, sequence: Sequence) {
  const options = { ...needs("tmux"), sanitizeOps: false, sanitizeResources: false };
  Deno.test(`${sequence.harness} twins: ${name} (needs tmux)`, options, async () => {
    assert.equal(await differenceAfter(sequence), undefined);
  });
}

/** A name, the harness, which of its launches, and the steps after a first turn. */
const CASES: [string, string, number, ...string[]][] = [
  [
    "a model and an effort that no turn has used",
    "claude",
    0,
    "/model sonnet",
    "/effort high",
    "kill+resume",
  ],
  ["an alias outlasts an ask", "claude", 2, "stop+ask", "/plan"],
  ["a skill's model is for one turn", "claude", 1, "skill", "stop+resume"],
  [
    "an added folder outlasts two resumes",
    "claude",
    1,
    "/add-dir ROOT/added",
    "stop+resume",
    "tmux+resume",
  ],
  ["a fork runs in the folder of /cd", "claude", 1, "/cd ROOT/app/sub", "kill+fork"],
  ["a fork with no turn of its own", "claude", 1, "/clear", "stop+fork", "stop+resume"],
  [
    "a mode that /resume took to another session",
    "claude",
    2,
    "/plan",
    "away and back",
    "/compact",
    "stop+ask",
  ],
  [
    "a path in an option means what it did at launch",
    "claude",
    4,
    "/cd ROOT/app/sub",
    "stop+resume",
  ],
  [
    "an agent's tools and no thinking, in another project",
    "claude",
    5,
    "Alt-T",
    "/cd ROOT/added",
    "kill+resume",
  ],
  ["a move in the tree with no turn after it", "pi", 0, "/tree", "kill+resume"],
  ["a rule for the session", "claude", 0, "allow for the session", "kill+resume", "stop+fork"],
  [
    "a fork stays isolated in its worktree",
    "claude",
    1,
    "worktree",
    "kill+fork",
    "turn",
    "stop+ask",
  ],
  [
    "an empty conversation stays isolated in its worktree",
    "claude",
    3,
    "/clear",
    "stop+resume",
    "turn",
    "stop+ask",
  ],
  [
    "/resume after a break takes its thread's model",
    "codex",
    0,
    "away",
    "/model 2 3",
    "stop+resume",
    "back",
  ],
  [
    "/resume after a break takes its thread's folder",
    "codex",
    0,
    "away",
    "/cd ROOT/app/sub",
    "turn",
    "stop+resume",
    "back",
  ],
  [
    "an effort from before plan mode outlasts a rewind",
    "codex",
    1,
    "/model 2 3",
    "kill+fork",
    "/plan",
    "rewind",
    "tmux+fork",
  ],
  ["/new takes a later edit of the config", "codex", 0, "config edit", "/new", "kill+resume"],
  ["/worktree after a resume", "codex", 2, "stop+resume", "/worktree 1", "turn"],
  ["the name follows /resume", "codex", 0, "away and back", "stop+resume"],
  ["a cleared conversation stays empty", "codex", 1, "/clear", "stop+resume", "kill+fork"],
  ["plan mode's effort ends with it", "codex", 1, "Shift-Tab", "turn", "stop+resume", "Shift-Tab"],
  ["a new conversation stays empty", "pi", 1, "/new", "/model second/gamma", "kill+resume"],
  [
    "a reset keeps what was chosen in the UI",
    "claude",
    0,
    "/model sonnet",
    "/add-dir ROOT/added",
    "reset",
    "kill+resume",
  ],
  ["a reset after a resume", "codex", 0, "/permissions 1", "turn", "stop+resume", "reset"],
  ["/new takes the launch's flags", "pi", 1, "/model second/gamma", "stop+resume", "/new"],
  ["/new takes Pi's defaults", "pi", 0, "/model second/gamma", "Shift-Tab", "stop+resume", "/new"],
  ["/new takes a later edit of Pi's settings", "pi", 2, "stop+resume", "config edit", "/new"],
  [
    "a fork leaves out what was undone",
    "opencode",
    2,
    "/variants high Enter",
    "rewind",
    "kill+fork",
  ],
  ["an answer of always outlasts a kill", "opencode", 1, "allow always", "Ctrl-T", "kill+resume"],
];

export function twinTests(harness: string) {
  for (const [name, , launch, ...steps] of CASES.filter(([, own]) => own === harness)) {
    twinTest(name, { harness, launch: LAUNCHES[harness][launch], steps: ["turn", ...steps] });
  }
  twinTest("seed 3", sequenceOf(harness, 3));
}
