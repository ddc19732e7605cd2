/** Each harness keeps its principal and its settings. */
import assert from "node:assert/strict";
import { agent, events, running } from "../hcom/agents.ts";
import { visit } from "../hcom/visit.ts";
import { AGENTS } from "../lab/harnesses.ts";
import { configureOpenCode, configurePi } from "../lab/homes.ts";
import { tmuxTest } from "../lab/lab.ts";
import { changeCodexConfig, READY, SAVED, settingsOf } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";

const FLAGS = {
  codex: ["-s", "workspace-write", "-c", 'model_reasoning_effort="high"'],
  claude: [
    "--model",
    "claude-sonnet-4-6",
    "--effort",
    "low",
    "--permission-mode",
    "manual",
    "--allowedTools=Bash",
  ],
  pi: ["--provider", "first", "--model", "beta", "--thinking", "high"],
  opencode: ["--model", "first/beta"],
};

for (const harness of AGENTS) {
  const flags = FLAGS[harness];
  tmuxTest(
    `${harness}: launch, stop, resume, fork and adoption, seen from the agent's own shell`,
    async (lab) => {
      lab.write(`${lab.home}/.claude/settings.json`, { permissions: { allow: ["Bash"] } });
      // OpenCode has no flag for a variant, and remembers the last one of each model.
      const remembered = lab.write(`${lab.home}/.local/state/opencode/model.json`, {
        variant: { "first/beta": "high" },
      });
      lab.env.OPENCODE_PERMISSION = '{"external_directory":"allow"}';
      const first = await visit(lab, "luna", [harness, "--as", "luna", ...flags]);
      assert.equal(
        (await lab.ok(["ps", "-o", "comm=", "-p", String(first.pid)])).stdout.trim(),
        harness,
      );
      await lab.ok(["hcom", "stop", "luna"]);
      await first.pane.exitCode();
      await lab.noProcessLeft(new RegExp(`${harness}\\b|hcom`));

      changeCodexConfig(lab);
      configureOpenCode(lab, { model: "second/gamma" });
      lab.remove(remembered);
      configurePi(lab, undefined, {
        defaultProvider: "second",
        defaultModel: "gamma",
        defaultThinkingLevel: "low",
      });
      const again = await visit(lab, "luna", ["resume", "luna"]);
      const fork = await visit(lab, "fork", ["fork", "luna", "--as", "fork"]);
      await lab.ok(["hcom", "stop", "luna"]);
      const adopter = await visit(lab, "nova", ["resume", first.session_id, "--as", "nova"]);
      const same = (key) => [again, fork, adopter].map((one) => one[key] === first[key]);
      assert.deepEqual([same("principal"), same("session_id"), same("process_id")], [
        [true, false, false],
        [true, false, true],
        [false, false, false],
      ]);
      for (const { request } of [again, fork, adopter]) {
        assert.deepEqual(settingsOf(request), SAVED[harness]);
        assert(request.body.includes(first.prompt));
      }
      assert.equal(lab.model.turns(first.prompt).length, 1);
      if (harness === "codex") assert.equal(lab.read("../outside/f"), null);
    },
  );

  tmuxTest(
    `${harness}: the principal follows a new session, and a nested harness cannot rebind it`,
    async (lab) => {
      const userHook = {
        hooks: {
          SessionStart: [{ hooks: [{ type: "command", command: `touch ${lab.root}/user-hook` }] }],
        },
      };
      lab.write(`${lab.home}/.codex/hooks.json`, userHook);
      const own = {
        codex: ["--yolo", "--dangerously-bypass-hook-trust"],
        claude: [...flags, "--settings", JSON.stringify(userHook)],
      }[harness] ?? [];
      lab.env.OPENCODE_PERMISSION = '{"external_directory":"allow"}';
      const luna = await visit(lab, "luna", [harness, "--as", "luna", ...own]);
      if (own.length > 0) assert.equal(lab.read(`${lab.root}/user-hook`), "");

      const inner = lab.model.prompt({ shell: "hcom start --json" });
      const outer = lab.model.prompt({ shell: `hcom start --json; pi -p ${inner} </dev/null` }, {
        say: "nested is done",
      });
      await luna.pane.submit(outer);
      await luna.pane.shows("nested is done");
      assert.match(
        (await lab.model.request(outer, 1)).results[0],
        new RegExp(`"principal":"${luna.principal}"`),
      );
      assert.match(
        (await lab.model.request(inner, 1)).results[0],
        new RegExp(`"tool":"pi".*"principal":"(?!${luna.principal})`),
      );
      assert.equal((await agent(lab, "luna")).session_id, luna.session_id);

      await luna.pane.submit(harness === "pi" ? "/new" : "/clear");
      await eventually(
        "the clear",
        async () => !(await luna.pane.screen()).includes("nested is done"),
      );
      await luna.pane.shows(READY[harness]);
      await luna.pane.submit(lab.model.prompt({ say: "cleared is done" }));
      await luna.pane.shows("cleared is done");
      const now = await running(lab, "luna", ({ session_id }) => session_id !== luna.session_id);
      await luna.pane.submit("/compact");
      await luna.pane.shows(/compact(ed|ion)|Nothing to compact|Not enough messages/i);
      assert.deepEqual([
        (await agent(lab, "luna")).principal,
        (await agent(lab, "luna")).session_id,
      ], [luna.principal, now.session_id]);
      const sessions = (await events(lab, "--agent", "luna")).filter(({ type }) =>
        type === "session"
      ).map(({ data }) => data.session_id);
      assert.deepEqual(sessions.filter((id) => !id.startsWith("unsaved-")), [
        luna.session_id,
        now.session_id,
      ]);
    },
  );
}
