import assert from "node:assert/strict";
import { configureCodex } from "../lab/homes.ts";
import { labTest } from "../lab/lab.ts";
import { appServer, codexSession, inspect, SAVED, sessionFile, SESSIONS } from "../lab/sessions.ts";

labTest("inspect writes one object and exits 0 or 2, and takes no other flag", async (lab) => {
  const id = await codexSession(lab);
  const base = ["hcn", "inspect", "codex", "--native-settings", `--cwd=${lab.cwd}`];
  const plain = await lab.ok([...base, "--resume", id]);
  assert.deepEqual([
    plain.stdout.split("\n").length,
    plain.json.model,
    plain.json.permissions.status,
  ], [2, "first-model", "recorded"]);
  assert.equal((await lab.ok([...base, "--session-id", id, "--json"])).stdout, plain.stdout);
  for (
    const more of [["--model", "m"], ["--sandbox", "x"], ["--session-id", id], ["word"], ["--"], [
      "--argv",
    ]]
  ) {
    const { code, json } = await lab.run([...base, "--resume", id, ...more]);
    assert.deepEqual(
      [code, json.status, json.reason],
      [2, "unavailable", "invalid-request"],
      more.join(" "),
    );
  }
  const unknown = await lab.run([...base, "--resume", id, "--bogus"]);
  assert.deepEqual([unknown.code, unknown.stdout], [2, ""]);
  assert.match(unknown.stderr, /no flag --bogus/);
  for (const harness of ["claude", "muse"]) {
    assert.equal((await inspect(lab, harness, id)).reason, "unsupported-harness");
  }
});

labTest(
  "inspect follows what real Codex writes: an update, a fork, two reverts, packing and archiving",
  async (lab) => {
    const id = await codexSession(lab);
    const stale = await sessionFile(lab, id);
    let codex = await appServer(lab);
    const threadId = id;
    await codex.call("thread/resume", { threadId });
    const turn = async (model: string) => {
      const { turn } = await codex.call("turn/start", {
        threadId,
        model,
        input: [{ type: "text", text: "more" }],
      });
      await codex.server.events.find(({ method, params }) =>
        method === "turn/completed" && params.turn.id === turn.id
      );
      return turn.id;
    };
    for (const model of ["second-model", "third-model"]) {
      await codex.call("thread/revert", { threadId, beforeTurnId: await turn("undone") });
      await turn(model);
    }
    const fork = (await codex.call("thread/fork", { threadId, model: "forked-model" })).thread.id;
    await codex.call("thread/settings/update", { threadId, effort: "xhigh" });
    await codex.close();
    assert.notEqual(await sessionFile(lab, id), stale);
    const { model, effort } = await inspect(lab, "codex", id);
    assert.deepEqual([model, effort, (await inspect(lab, "codex", fork)).model], [
      "third-model",
      "xhigh",
      "forked-model",
    ]);

    codex = await appServer(lab);
    await codex.call("thread/archive", { threadId });
    await codex.close();
    assert.match((await inspect(lab, "codex", id)).detail, /codex unarchive/);
  },
);

labTest(
  "a default Codex session in an untrusted folder is read-only, with a null effort",
  async (lab) => {
    configureCodex(lab);
    const cwd = `${lab.root}/outside`;
    const { thread_id } =
      (await lab.ok(["codex", "exec", "--json", "--skip-git-repo-check", "hi"], { cwd })).json;
    assert.match(lab.read(await sessionFile(lab, thread_id)), /":read-only"/);
    const { json } = await lab.ok([
      "hcn",
      "inspect",
      "codex",
      "--native-settings",
      "--resume",
      thread_id,
      "--cwd",
      cwd,
    ]);
    assert.deepEqual([json.effort, json.permissions.status], [null, "recorded"]);
  },
);

labTest("sessions lists what all three real harnesses saved", async (lab) => {
  const expected = [];
  for (const [harness, make] of Object.entries(SESSIONS)) {
    expected.unshift([harness, await make(lab), SAVED[harness].model]);
  }
  const { json } = await lab.ok(["hcn", "sessions", "--json"]);
  assert.deepEqual(json.map(({ harness, id, model }) => [harness, id, model]), expected);
  const { stdout } = await lab.ok(["hcn", "sessions", "codex", "--all"], { cwd: "/" });
  assert.match(
    stdout,
    /^HARNESS +ID +AGE.*\ncodex +\S{36} +\d+s +\S+app +first-model +high +read-only, on-request\n$/,
  );
  assert.deepEqual((await lab.ok(["hcn", "sessions", "--json"], { cwd: lab.home })).json, []);
});

labTest(
  "help has an example for every command, and the words that callers probe for",
  async (lab) => {
    const help = async (...words) => (await lab.ok([...words, "--help"])).stdout;
    assert.match(await help("hcn"), /interactive <harness>/);
    assert.match(await help("hcn", "inspect"), /--native-settings[^]*Codex or Pi/);
    assert.match(await help("hcn", "run"), /--native-settings-fingerprint[^]*--native-approvals/);
    assert.match(
      await help("hcn", "interactive"),
      /codex-cli, claude-cli, pi-cli[^]*--startup-prompt <text>/,
    );
    for (const program of ["hcn", "hcom", "foreman"]) {
      const commands = [...(await help(program)).split("\n\n")[1].matchAll(/^ {2}(\S+)/gm)];
      assert(commands.length >= 5);
      for (const [, name] of commands) {
        assert.match(
          await help(program, name),
          new RegExp(`Example:\n  ${program} ${name}`),
        );
      }
    }
    assert.match(await help("reset-hook"), /Example:/);
    for (const program of ["hcn", "hcom", "foreman", "reset-hook"]) {
      assert.match(
        (await lab.ok([program, "--version"])).stdout,
        /^\d+\.\d+\.\d+\n$/,
      );
    }
  },
);
