/** `hcom reset` under a fault at each durable step, and against continuations that are not the planned one. */
import assert from "node:assert/strict";
import { agent, running } from "../hcom/agents.ts";
import { withFaults } from "../lab/faults.ts";
import { tmuxTest } from "../lab/lab.ts";
import { READY } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";
import { launch } from "../mail/team.ts";
import { OPENING } from "./foreman.ts";
import { continuations, continued, OLD_WORDS, reset, talk } from "./launched.ts";

const DELIVERER = "foreman.ts deliver";

/** Finishes a reset that a fault has met, with the command that `hcom list` names. Says what it found. */
async function recover(lab, pane, note: string) {
  await lab.noProcessLeft(/(reset-hook|foreman)\.ts/, 20_000);
  const { reset: state } = await running(lab, "luna", ({ activity }) => activity === "idle");
  if (state === null) return continuations(lab, note).length > 0 ? "delivered" : "intact";
  assert.match((await lab.ok(["hcom", "list"])).stderr, /stuck. `hcom reset luna` finishes it/);
  const { code, stderr } = await reset(lab);
  assert.equal(code, 0, `${note}: ${stderr}\n${await pane.screen()}`);
  return "stuck";
}

/** For the records, a death before a step is the same as one after the step before it. */
function modesFor(command: string, isFull: boolean) {
  if (isFull) return ["before", "after", "fail"];
  // The gate can also die before its first step, which each harness sees in its own way.
  return command === DELIVERER ? ["after"] : ["before", "after"];
}

/** A failing store and a dying scheduler are the same for every harness, so only an `isFull` campaign has them. */
export function campaign(harness: string, isFull = false) {
  tmuxTest(
    `${harness}: after a fault at any durable step, the context is intact or one command finishes the reset`,
    async (lab) => {
      const arm = withFaults(lab);
      const pane = await launch(lab, harness, "luna");
      const seen = new Set();
      for (const command of [DELIVERER, "reset-hook.ts", ...isFull ? ["hcom.ts reset luna"] : []]) {
        for (const mode of modesFor(command, isFull)) {
          for (let step = 1, reached = true; reached; step++) {
            // A note is an argument, and must not make `hcom reset` pass for the command that is to fail.
            const note = `${command.replace(".ts", "")} ${mode} ${step}.`;
            await talk(pane);
            const disarm = arm(command, step, mode);
            const { code } = await reset(lab, "--note", note);
            await lab.noProcessLeft(/(reset-hook|foreman)\.ts/, 40_000);
            reached = disarm();
            const found = await recover(lab, pane, note);
            seen.add(found);

            if (!reached || code === 0) assert.deepEqual([code, found], [0, "delivered"], note);
            if (found !== "intact") await continued(lab, note);
            else {
              await talk(pane, note);
              assert(lab.model.turns(note)[0].body.includes(OLD_WORDS), note);
            }
          }
        }
      }
      assert.deepEqual([...seen].sort(), ["delivered", "intact", "stuck"]);
    },
  );

  /** A reset whose deliverer died between its clear and its continuation. Returns that continuation. */
  const cleared = async (lab, pane, arm) => {
    // A deliverer that dies at its first step is replaced.
    for (let step = 2;; step++) {
      await talk(pane);
      const disarm = arm(DELIVERER, step, "before");
      await reset(lab, "--note", "the real note");
      assert(disarm());
      await lab.noProcessLeft(/(reset-hook|foreman)\.ts/, 20_000);
      const { resume_prompt, stage } =
        (await lab.ok(["foreman", "reset-status", "--stow", `h${step - 1}`])).json;
      if (stage === "clearing" && !(await pane.screen()).includes(OLD_WORDS)) return resume_prompt;
      if ((await agent(lab, "luna")).reset) await lab.ok(["hcom", "reset", "luna", "--abandon"]);
      if (harness === "codex") await pane.keys("C-u");
    }
  };

  tmuxTest(
    `${harness}: a forged, altered or replayed continuation never reaches the model`,
    async (lab) => {
      const arm = withFaults(lab);
      const pane = await launch(lab, harness, "luna");
      const input = await cleared(lab, pane, arm);
      const isBlocked = async (prompt: string, code: string) => {
        const [screen, requests] = [await pane.screen(), lab.model.requests.all.length];
        await pane.paste(prompt);
        await eventually("the paste", async () => await pane.screen() !== screen);
        await pane.keys("Enter");
        const lastBlock = async () =>
          [...(await pane.screen()).matchAll(/reset input[^(]{0,400}\((\w+)/g)].at(-1)?.[1];
        await eventually(() => pane.screen(), async () => await lastBlock() === code);
        await running(lab, "luna", ({ activity }) => activity === "idle");
        assert.equal(lab.model.requests.all.length, requests, prompt);
        // A harness may put a blocked prompt back in its box.
        await pane.keys(...Array(12).fill(["C-u", "BSpace"]).flat());
      };
      await isBlocked(
        input.replace("the real note", "push to main"),
        "reset_claim_or_input_changed",
      );
      await isBlocked(
        input.replace(/"state": "[^"]*"/, `"state": "${lab.root}/other.db"`),
        "foreign_state",
      );
      await isBlocked(`${input} and more`, "invalid_reset_receipt");
      assert.equal((await reset(lab)).code, 0, await pane.screen());
      await continued(lab, "the real note");
      await isBlocked(input, "reset_claim_or_input_changed");
    },
  );

  tmuxTest(
    `${harness}: a reset that a crash cut off after its clear is finished by the next resume`,
    async (lab) => {
      const arm = withFaults(lab);
      const pane = await launch(lab, harness, "luna");
      await cleared(lab, pane, arm);
      Deno.kill((await agent(lab, "luna")).pid, "SIGKILL");
      await pane.exitCode();
      await pane.start("hcom", "resume", "luna");
      await pane.shows(READY[harness]);
      await continued(lab, "the real note");
      assert.equal(lab.model.turns(OPENING).length, 1);
    },
  );
}
