import assert from "node:assert/strict";
import { agent, events, running } from "../hcom/agents.ts";
import { tmuxTest } from "../lab/lab.ts";
import { Pane } from "../lab/pane.ts";
import { READY } from "../lab/sessions.ts";
import { CAPTURE, Foreman } from "../reset/foreman.ts";

tmuxTest(
  "one story: launch two agents, stop one, ask it with an approval, resume it, reset it, read its history",
  async (lab) => {
    await lab.ok(["foreman", "hooks", "add", "claude"]);
    lab.write(`${lab.home}/.claude/settings.json`, {
      ...JSON.parse(lab.read(`${lab.home}/.claude/settings.json`)),
      permissions: { allow: ["Bash(foreman:*)"] },
    });
    const [nova, luna] = [await lab.pane(), await lab.pane()];
    await nova.start("hcom", "codex", "--as", "nova", lab.model.prompt({ say: "nova is here" }));
    await luna.start(
      "hcom",
      "claude",
      "--as",
      "luna",
      "--permission-mode",
      "manual",
      "--effort",
      "low",
      lab.model.prompt({ say: "luna is here" }),
    );
    await Promise.all([nova.shows("nova is here"), luna.shows("luna is here")]);
    const [first, other] = [
      await running(lab, "luna"),
      await running(lab, "nova", ({ activity }) => activity === "idle"),
    ];
    assert.match(
      (await lab.ok(["hcom", "list"])).stdout,
      /luna +claude +(idle|working)[^]*nova +codex +(idle|working)/,
    );

    await lab.ok(["hcom", "stop", "luna"]);
    await luna.exitCode();
    await luna.start(
      "hcom",
      "ask",
      "luna",
      lab.model.prompt({ shell: "touch approved" }, { say: "it is made" }),
    );
    await luna.shows("Type a number");
    await luna.keys("1", "Enter");
    assert.deepEqual([await luna.exitCode(), lab.read("approved")], [0, ""]);

    const foreman = await Foreman.start(lab, "claude", {
      command: ["hcom", "resume", "luna"],
      hooks: false,
    });
    await foreman.pane.shows("it is made");
    await foreman.run("member", "add", "tests", "--agent", "nova");
    await foreman.run("member", "resolve", "tests");
    const { stow } = await foreman.reset();
    const { accepted_session } = await foreman.delivered(stow);
    const { results, effort } = await lab.model.request(`--stow ${stow}\n`, 1);
    assert(
      results[0].includes(CAPTURE) && results[0].includes(other.principal) && effort === "low",
    );

    await foreman.pane.shows("carrying on");
    await lab.ok(["hcom", "stop", "luna"]);
    await lab.ok(["hcom", "resume", "luna", "--terminal", "tmux"]);
    await new Pane(
      lab,
      (await lab.tmux("list-panes", "-a", "-F", "#{pane_id}")).trim().split("\n").at(-1),
    ).shows(READY.claude);
    assert.partialDeepStrictEqual(await agent(lab, "luna"), {
      principal: first.principal,
      session_id: accepted_session,
    });
    assert.deepEqual(
      (await events(lab, "--agent", "luna")).filter(({ type }) =>
        type !== "activity" && type !== "settings"
      ).map(({ type, data }) => `${type} ${data.action}`),
      [
        ...["life started", "session bound", "life stopped"],
        ...[
          "life started",
          "prompt intended",
          "prompt closed",
          "approval requested",
          "approval decided",
          "approval closed",
          "life stopped",
        ],
        ...["life started", "session bound", "reset delivered", "life stopped", "life started"],
      ],
    );
    assert.deepEqual(await agent(lab, "nova"), other);
    await lab.ok(["hcom", "stop", "all"]);
    await lab.noProcessLeft(/claude|codex|hcom|foreman/, 10_000);
  },
  { folder: `it's "my" $app é` },
);
