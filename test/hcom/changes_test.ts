/** `--model`, `--effort`, `--dir` and the permission flags of resume, fork and ask. */
import assert from "node:assert/strict";
import { type Lab, tmuxTest } from "../lab/lab.ts";
import { launch } from "../mail/team.ts";
import { agent, events } from "./agents.ts";

const CASES = {
  claude: {
    flags: ["--model", "sonnet", "--effort", "low"],
    model: "claude-opus-5-6",
    sent: ["claude-opus-5-6", "high"],
  },
  codex: {
    flags: ["-c", "model_reasoning_effort=low"],
    model: "other-model",
    sent: ["other-model", "high"],
  },
  pi: { flags: ["--thinking", "low"], model: "second/gamma", sent: ["gamma", "15360 tokens"] },
};

/** The model, the effort and the folder of an agent's next turn. */
async function next(lab: Lab, name: string, ...flags: string[]) {
  const prompt = lab.model.prompt({ shell: "pwd" });
  const { stderr } = await lab.ok(["hcom", "ask", name, ...flags, prompt]);
  const { model, effort, results, body } = await lab.model.request(prompt, 1);
  assert.match(body, /first-words/);
  return { seen: [model, effort, results[0].match(/(\w+)\s*$/)[1]], stderr };
}

const stop = (lab: Lab, name = "luna") => lab.ok(["hcom", "stop", name]);
const inWindow = (lab: Lab, ...words: string[]) => lab.ok(["hcom", ...words, "--terminal", "tmux"]);

function trust(lab: Lab, ...names: string[]) {
  const folders = names.map((name) => `${lab.root}/${name}`);
  const projects = Object.fromEntries(
    folders.map((path) => [path, { hasTrustDialogAccepted: true }]),
  );
  lab.write(`${lab.home}/.claude.json`, { hasCompletedOnboarding: true, projects });
  const config = `${lab.home}/.codex/config.toml`;
  lab.write(
    config,
    lab.read(config) +
      folders.map((path) => `\n[projects."${path}"]\ntrust_level = "trusted"`).join(""),
  );
}

for (const [harness, { flags, model, sent }] of Object.entries(CASES)) {
  tmuxTest(
    `${harness}: a change is printed, recorded and kept, and nothing else changes`,
    async (lab) => {
      await launch(lab, harness, "luna", ...flags);
      await lab.ok(["hcom", "ask", "luna", "first-words"]);
      const { seen: before } = await next(lab, "luna");
      const refused = await lab.run(["hcom", "ask", "luna", "--model", model, "not-sent"]);
      assert.deepEqual([refused.code, lab.model.turns("not-sent")], [2, []]);

      await inWindow(lab, "fork", "luna", "--as", "nova", "--effort", "high");
      assert.deepEqual((await next(lab, "nova")).seen, [before[0], sent[1], "app"]);
      await stop(lab);
      const { stderr } = await inWindow(lab, "resume", "luna", "--model", model);
      assert.match(stderr, /^luna: model: \S+ -> /);
      assert.equal(
        (await events(lab, "--agent", "luna", "--action", "started")).at(-1).data.changed.length,
        1,
      );
      // No turn has used the change yet.
      await stop(lab);
      assert.deepEqual((await next(lab, "luna")).seen, [sent[0], before[1], "app"]);
      assert.match((await next(lab, "luna", "--effort", "high")).stderr, /effort: low -> high/);
      await inWindow(lab, "resume", "luna");
      assert.deepEqual((await next(lab, "luna")).seen, [...sent, "app"]);
    },
  );

  tmuxTest(
    `${harness}: --dir follows a folder that has moved, under the same principal`,
    async (lab) => {
      trust(lab, "old", "new", "newer");
      lab.write("../old/keep", "");
      await inWindow(
        lab,
        harness,
        "--as",
        "luna",
        "--dir",
        "../old",
        ...harness === "codex" ? ["-s", "workspace-write"] : [],
      );
      await lab.ok(["hcom", "ask", "luna", "first-words"]);
      const { principal, session_id } = await agent(lab, "luna");
      await stop(lab);
      Deno.renameSync(`${lab.root}/old`, `${lab.root}/new`);
      assert.match(
        (await lab.run(["hcom", "resume", "luna"])).stderr,
        /is gone.*`hcom resume luna --dir DIR`/,
      );
      const { stderr } = await inWindow(lab, "resume", "luna", "--dir", "../new/");
      assert.equal(/as a fork/.test(stderr), harness === "pi");
      await stop(lab);
      assert.equal((await next(lab, "luna")).seen[2], "new");
      lab.write("../newer/keep", "");
      assert.equal((await next(lab, "luna", "--dir", "../newer")).seen[2], "newer");
      await inWindow(lab, "resume", "luna");
      assert.equal((await next(lab, "luna")).seen[2], "newer");
      const now = await agent(lab, "luna");
      assert.deepEqual([now.principal, now.session_id === session_id], [
        principal,
        harness !== "pi",
      ]);
      if (harness !== "codex") return;
      await lab.ok(["hcom", "ask", "luna", lab.model.prompt({ shell: "touch here ../new/there" })]);
      assert.deepEqual([lab.read("../newer/here"), lab.read("../new/there")], ["", null]);
    },
  );
}

const PERMISSIONS = {
  codex: {
    flag: "--sandbox",
    narrow: "read-only",
    wide: "workspace-write",
    step: { shell: "touch made" },
  },
  claude: {
    flag: "--permission-mode",
    narrow: "dontAsk",
    wide: "acceptEdits",
    step: { shell: "touch made" },
  },
};

for (const [harness, { flag, narrow, wide, step }] of Object.entries(PERMISSIONS)) {
  tmuxTest(
    `${harness}: wider permissions on ask last for that response, even if it is killed`,
    async (lab) => {
      const writes = async (name, ...flags) => {
        lab.remove("made");
        await lab.ok(["hcom", "ask", name, ...flags, lab.model.prompt(step)]);
        return lab.read("made") !== null;
      };
      await inWindow(lab, harness, "--as", "luna", flag, narrow);
      assert.equal(await writes("luna"), false);
      await stop(lab);
      assert.equal(await writes("luna", flag, wide), true);
      // The session itself is left as it was, for a resume that hcom knows nothing of.
      const requests = lab.model.requests.all.length;
      const [{ permissions }] = (await lab.ok(["hcn", "sessions", "--json"])).json;
      assert.match(permissions, new RegExp(`^${narrow}`));
      assert.deepEqual([await writes("luna"), lab.model.requests.all.length], [
        false,
        requests + 2,
      ]);

      const endless = lab.model.prompt(step, { after: new Promise(() => {}) });
      const asking = lab.spawn(["hcom", "ask", "luna", flag, wide, endless]);
      await lab.model.request(endless, 1);
      assert.match(asking.stderr, /for this response only/);
      asking.child.kill("SIGKILL");
      await stop(lab);
      await inWindow(lab, "fork", "luna", "--as", "nova");
      await inWindow(lab, "resume", "luna");
      await stop(lab);
      assert.deepEqual([await writes("nova"), await writes("luna")], [false, false]);

      // A resume's change lasts, and so does a narrower one of an ask.
      await inWindow(lab, "resume", "luna", flag, wide);
      await stop(lab);
      assert.deepEqual([
        await writes("luna"),
        await writes("luna", flag, narrow),
        await writes("luna"),
      ], [true, false, false]);
      const other = flag === "--sandbox" ? "--permission-mode" : "--sandbox";
      assert.match(
        (await lab.run(["hcom", "resume", "luna", other, wide])).stderr,
        new RegExp(`Use ${flag}`),
      );
      assert.match((await lab.run(["hcom", "resume", "luna", flag, "all"])).stderr, /takes one of/);
    },
  );
}

tmuxTest(
  "a change that the harness turns down is taken back, and brings nobody up",
  async (lab) => {
    await inWindow(lab, "pi", "--as", "luna");
    await lab.ok(["hcom", "ask", "luna", "first-words"]);
    await stop(lab);
    const { seen } = await next(lab, "luna");
    for (
      const words of [["ask", "luna", "hi"], ["resume", "luna", "--terminal", "tmux"], [
        "fork",
        "luna",
        "--terminal",
        "tmux",
      ]]
    ) {
      assert.notEqual((await lab.run(["hcom", ...words, "--model", "secnd/gamma"])).code, 0);
      assert.deepEqual((await next(lab, "luna")).seen, seen);
      assert.deepEqual((await lab.ok(["hcom", "restore", "--json"])).json, []);
    }
  },
);
