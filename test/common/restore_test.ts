/** `hcom restore` of each harness. */
import assert from "node:assert/strict";
import { running } from "../hcom/agents.ts";
import { names, paneOf, restore, signalAll } from "../hcom/losses.ts";
import { AGENTS } from "../lab/harnesses.ts";
import { tmuxTest } from "../lab/lab.ts";
import { HANG } from "../lab/model.ts";
import { eventually } from "../lab/wait.ts";
import { launch } from "../mail/team.ts";

tmuxTest("a turn that was cut off is shown, and goes on only when told, once", async (lab) => {
  for (const ending of ["SIGTERM", "SIGKILL"] as const) {
    const prompts = [];
    for (const harness of AGENTS) {
      if (ending === "SIGTERM") await launch(lab, harness, harness);
      await lab.ok(["hcom", "ask", harness, "hello"]);
      prompts.push(lab.model.prompt({ shell: "echo hi" }, { ...HANG }));
      await (await paneOf(lab, harness)).submit(prompts.at(-1));
      await lab.model.request(prompts.at(-1), 1);
      await running(lab, harness, ({ activity }) => activity === "working");
    }
    // The first time only the harnesses are signalled, and Pi then exits as if it were quit.
    signalAll(lab, ending, ending === "SIGTERM" ? /^pi|bin\/(claude|codex|opencode) / : /./);
    await eventually("their end", async () => (await names(lab)).length === 0);
    const asked = lab.model.requests.all.length;
    assert.equal(
      (await lab.ok(["hcom", "list", "--stopped"])).stdout.match(/lost: cut/g).length,
      AGENTS.length,
    );
    assert.deepEqual(
      (await restore(lab)).map(({ result, cut_off }) => [result, cut_off]),
      Array(AGENTS.length).fill(["restored", true]),
    );
    await lab.ok(["hcom", "wait", ...AGENTS]);
    assert.equal((await lab.ok(["hcom", "list"])).stdout.match(/idle: cut/g).length, AGENTS.length);
    assert.equal(lab.model.requests.all.length, asked);

    const told = (await Promise.all([1, 2].map(() => restore(lab, "--continue")))).flat();
    assert.deepEqual(
      told.filter(({ continued }) => continued).map(({ name }) => name).sort(),
      AGENTS.toSorted(),
    );
    await lab.ok(["hcom", "wait", ...AGENTS]);
    const since = lab.model.requests.all.slice(asked);
    assert.deepEqual(since.map(({ prompt }) => /was cut off/.test(prompt)), AGENTS.map(() => true));
    assert.doesNotMatch((await lab.ok(["hcom", "list"])).stdout, /cut/);
  }
});

tmuxTest(
  "a harness that dies as it starts is reported with its last words, and is not restored",
  async (lab) => {
    for (const harness of AGENTS) {
      const { code, stderr } = await lab.run([
        "hcom",
        harness,
        "--terminal",
        "tmux",
        "--no-such-flag",
      ]);
      assert.equal(code, 1);
      assert.match(
        stderr,
        /with these last words:\n[^]*(unknown option|unexpected argument|show help|--auto)/i,
      );
    }
    await lab.noProcessLeft(/./, 20_000);
    assert.deepEqual(await restore(lab), []);
  },
);
