/** A real harness as a foreman, in a tmux pane or behind the fake Herdr. */
import assert from "node:assert/strict";
import { FakeHerdr } from "../fakes/herdr.ts";
import { type Lab, tmuxTest } from "../lab/lab.ts";
import type { Step } from "../lab/model.ts";
import type { Pane } from "../lab/pane.ts";
import { READY } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";

export const OPENING = "Your context was reset";
export const CAPTURE = "Next, review the parser";
const COMMANDS = {
  claude: ["claude", "--permission-mode", "manual", "--allowedTools=Bash"],
  grok: ["grok", "--always-approve"],
  codex: ["codex", "--yolo"],
};

/** The scripted model follows the continuation: it runs the commands of its first `count` steps. */
export function followInstructions(lab: Lab, count = 1, then: Step = { say: "carrying on" }) {
  lab.model.when(
    OPENING,
    (
      { prompt },
    ) => [
      ...[...prompt.matchAll(/: (foreman .*)/g)].slice(0, count).map(([, shell]) => ({ shell })),
      then,
    ],
  );
}

export class Foreman {
  pane!: Pane;
  herdr: FakeHerdr | undefined;
  #stows = 0;

  constructor(readonly lab: Lab, readonly harness: string) {}

  static async start(
    lab: Lab,
    harness: string,
    { terminal = "tmux", command = COMMANDS[harness], hooks = true, bind = true } = {},
  ) {
    const foreman = new Foreman(lab, harness);
    if (hooks) await lab.ok(["foreman", "hooks", "add", harness]);
    followInstructions(lab);
    const pane = foreman.pane = await lab.pane();
    if (terminal === "herdr") foreman.herdr = Object.assign(new FakeHerdr(lab, harness), { pane });
    const herdr = foreman.herdr
      ? [
        "env",
        "-u",
        "TMUX",
        "-u",
        "TMUX_PANE",
        ...Object.entries(foreman.herdr.env).map((pair) => pair.join("=")),
      ]
      : [];
    await pane.start(...herdr, ...command);
    await pane.shows(READY[harness]);
    if (bind) {
      assert.match(
        await foreman.tool(
          `foreman bind --pane ${foreman.id} ${
            foreman.herdr ? `--socket ${foreman.herdr.socket}` : ""
          }`,
        ),
        /"generation":1/,
      );
    }
    return foreman;
  }

  get id() {
    return this.herdr?.env.HERDR_PANE_ID ?? this.pane.id;
  }

  /** Has the harness run a shell command in a turn of its own, and returns what the model got back. */
  async tool(shell: string, then: Step = {}) {
    const say = `finished ${crypto.randomUUID().slice(0, 8)}`;
    const prompt = this.lab.model.prompt({ shell }, { say, ...then });
    await this.pane.submit(prompt);
    const { results: [result] } = await this.lab.model.request(prompt, 1).catch(async () =>
      assert.fail(`No tool result:\n${await this.pane.screen()}`)
    );
    if (!shell.includes("--explicit-reset") && !then.after) await this.pane.shows(say);
    return result;
  }

  /** Runs `foreman` as the operator, from outside the pane. */
  async run(...args: string[]) {
    const result = await this.lab.run(["foreman", ...args, "--pane", this.id]);
    return result.json ?? JSON.parse(result.stderr);
  }

  /** Saves a new stow, which requires `notes.md`, and returns its id. */
  async stow() {
    const id = `s${++this.#stows}`;
    const record = {
      id,
      capture: CAPTURE,
      unresolved_work: [],
      gaps: [],
      required_reads: [this.lab.write("notes.md", "the notes")],
    };
    assert.equal(
      (await this.run("stow", "--record", this.lab.write("stow.json", record))).record.reset_ready,
      true,
    );
    return id;
  }

  /** Schedules a reset from the harness's own tool call. `then` is the rest of that turn. */
  async reset(then: Step = {}, stow?: string) {
    stow ??= await this.stow();
    const printed = await this.tool(`foreman reset --explicit-reset --stow ${stow} 2>&1`, then);
    return { stow, ...JSON.parse(/^\{.*\}$/m.exec(printed)?.[0] ?? assert.fail(printed)) };
  }

  status(stow: string) {
    return this.run("reset-status", "--stow", stow);
  }

  /** The status once the deliverer has ended. */
  settled(stow: string) {
    let last;
    return eventually(
      async () => `${JSON.stringify(last)}\n${await this.pane.screen()}`,
      async () => {
        last = await this.status(stow);
        return !["scheduled", "delivering"].includes(last.status) && last;
      },
    );
  }

  async delivered(stow: string) {
    const status = await this.settled(stow);
    assert.equal(
      status.status,
      "delivered",
      `${JSON.stringify(status)}\n${await this.pane.screen()}`,
    );
    return status;
  }

  /** The model requests that open with this stow's continuation. */
  continuations(stow: string) {
    return this.lab.model.turns(OPENING).filter(({ prompt }) =>
      prompt.includes(`--stow ${stow}\n`)
    );
  }

  /** Runs the hook by hand, as a harness would. Returns the block's code, "admit" or "pass". */
  async hook(payload, ...args: string[]) {
    const { stdout, json } = await this.lab.ok(["reset-hook", ...args], {
      stdin: JSON.stringify({ hook_event_name: "UserPromptSubmit", cwd: this.lab.cwd, ...payload }),
    });
    return stdout === "" ? "pass" : json.decision ? /\((\w+)\)/.exec(json.reason)[1] : "admit";
  }
}

export function foremanTest(
  name: string,
  harness: string,
  options,
  body: (foreman: Foreman, lab: Lab) => Promise<void>,
) {
  tmuxTest(`${harness} in ${options.terminal ?? "tmux"}: ${name}`, async (lab) => {
    const prepared = await options.prepare?.(lab);
    const foreman = await Foreman.start(lab, harness, options);
    using _herdr = foreman.herdr;
    await body(foreman, lab, prepared);
    assert.deepEqual(foreman.herdr?.violations ?? [], []);
  }, options);
}
