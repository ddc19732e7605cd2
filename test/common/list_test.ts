/** `hcom list` for each harness, at each point of a day's work. */
import assert from "node:assert/strict";
import { events, running } from "../hcom/agents.ts";
import { launch, LAUNCHES, listed, reasonFor } from "../hcom/watched.ts";
import { AGENTS } from "../lab/harnesses.ts";
import { PI_ON_NODE, tmuxTest } from "../lab/lab.ts";
import { HANG } from "../lab/model.ts";
import { eventually } from "../lab/wait.ts";

for (const harness of AGENTS) {
  const [, [model, effort, permissions]] = LAUNCHES[harness];
  tmuxTest(
    `${harness}: the list is right through a turn, an approval, Escape, a failure and SIGKILL`,
    async (lab) => {
      lab.env.OPENCODE_PERMISSION = '{"bash":"ask","external_directory":"allow"}';
      const pane = await launch(lab, harness);
      await listed(lab, { activity: "idle", model, effort, permissions, pane: pane.id });

      const answer = Promise.withResolvers();
      await pane.submit(lab.model.prompt({ after: answer.promise }));
      await listed(lab, { activity: "working" });
      answer.resolve();
      const { context } = await listed(lab, { activity: "idle", resumable: true }).then(() =>
        running(lab, "luna", ({ context }) => context.tokens)
      );
      assert(context.window > context.tokens);

      if (harness !== "pi") {
        await lab.ok(["mkfifo", "../outside/gate"]);
        await pane.submit(
          lab.model.prompt({
            shell: "touch ../outside/began; cat ../outside/gate",
            escalate: true,
          }),
        );
        const [tool, yes] = harness === "opencode" ? ["bash", /Allow once/] : ["Bash", /1\. Yes/];
        await listed(lab, { activity: "waiting", waiting_for: tool });
        const { stdout } = await lab.ok(["hcom", "list"]);
        assert.match(
          stdout,
          new RegExp(`^luna +${harness} +waiting \\d+s: ${tool} .* ${pane.id}$`, "m"),
        );
        assert(stdout.split("\n").every(({ length }) => length <= 80));
        await pane.shows(yes);
        // Claude ignores a key that comes just as its dialog opens.
        await eventually("the command", async () => {
          if (yes.test(await pane.screen())) await pane.keys("Enter");
          return lab.read("../outside/began") !== null;
        });
        await listed(lab, { activity: "working", waiting_for: null });
        await Deno.writeTextFile(`${lab.root}/outside/gate`, "open");
        await listed(lab, { activity: "idle" });
      }

      await pane.submit(lab.model.prompt({ status: 400 }));
      const outcomes = async () => (await events(lab)).flatMap(({ data }) => data.outcome ?? []);
      await eventually("the failure", async () => (await outcomes()).at(-1) === "failed");
      await listed(lab, { activity: "idle" });

      // Under Deno, Escape hangs Pi.
      if (harness !== "pi" || PI_ON_NODE) {
        const prompt = lab.model.prompt(HANG);
        await pane.submit(prompt);
        await lab.model.request(prompt);
        await listed(lab, { activity: "working" });
        await pane.escape();
        await listed(lab, { activity: "idle" });
        assert.deepEqual([(await outcomes())[0], (await outcomes()).at(-1)], [
          "completed",
          "interrupted",
        ]);
      }

      await pane.submit(lab.model.prompt(HANG));
      Deno.kill((await listed(lab, { activity: "working" })).pid, "SIGKILL");
      await listed(lab, { status: "inactive", activity: null, model });
      assert.equal(
        (await events(lab)).findLast(({ type }) => type === "activity").data.action,
        "working",
      );
    },
    { bothTerminals: harness === "codex" },
  );

  tmuxTest(
    `${harness}: a killed launcher leaves the activity unknown, and doctor says why`,
    async (lab) => {
      const pane = await lab.pane();
      // The shell must not take the terminal back when the launcher dies.
      await pane.start(
        "sh",
        "-c",
        '"$@"; sleep 600',
        "sh",
        "hcom",
        harness,
        "--as",
        "luna",
        ...LAUNCHES[harness][0],
      );
      await listed(lab, { activity: "idle" });
      assert.equal(await reasonFor(lab), undefined);
      Deno.kill(
        lab.processes().find(({ command }) => /^\S+deno .*hcom\.ts/.test(command)).pid,
        "SIGKILL",
      );
      await listed(lab, { status: "active", activity: "unknown", activity_since: null });
      assert.match(await reasonFor(lab), /has been killed/);
    },
  );

  tmuxTest(`${harness}: a first prompt is never idle before its turn`, async (lab) => {
    await lab.ok([
      "hcom",
      harness,
      "--as",
      "luna",
      "--terminal",
      "tmux",
      ...LAUNCHES[harness][0],
      "--",
      lab.model.prompt({ say: "hi" }),
    ]);
    await listed(lab, { activity: "idle" });
    const seen = (await events(lab)).filter(({ type }) => type === "activity").map(({ data }) =>
      data.action
    );
    assert.deepEqual(seen.filter((action) => action !== "working"), ["turn-ended", "idle"]);
  });
}
