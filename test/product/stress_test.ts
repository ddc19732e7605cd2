import assert from "node:assert/strict";
import { zstdCompressSync } from "node:zlib";
import { fakeClaude, sql, starts, up } from "../hcom/agents.ts";
import { hostProgram, labTest, needs } from "../lab/lab.ts";
import { codexSession, sessionFile } from "../lab/sessions.ts";

const PRIVATE_MOUNTS = Deno.uid() === 0 ? "-m" : "-rm";
const canMount = () =>
  hostProgram("unshare") &&
  new Deno.Command("unshare", { args: [PRIVATE_MOUNTS, "true"] }).outputSync().success;

labTest(
  "a full disk and a read-only state folder refuse clearly, lose nothing and start nothing (needs a mount namespace)",
  async (lab) => {
    fakeClaude(lab);
    const luna = await up(lab, "luna", ["claude", "--as", "luna"]);
    await lab.ok(["hcom", "stop", "luna"]);
    await luna.hcom.done;
    const stow = lab.write("stow.json", {
      id: "s",
      capture: "c",
      unresolved_work: [],
      gaps: [],
      required_reads: [lab.write("notes", "")],
    });
    // The mounts are private to one command, and hold a copy of the state.
    const within = (spoil, command) =>
      lab.run([
        "unshare",
        PRIVATE_MOUNTS,
        "sh",
        "-c",
        `mount -t tmpfs -o size=256k none "$BATON_HOME" && cp ${lab.state}/baton.db "$BATON_HOME" && ${spoil} || exit; ${command}; code=$?; cmp ${lab.state}/baton.db "$BATON_HOME/baton.db" && hcom list luna --json && exit $code`,
      ], { env: { BATON_HOME: `${lab.root}/outside` } });
    for (
      const [spoil, cause] of [[
        '! cat /dev/zero > "$BATON_HOME/filler" 2>/dev/null',
        /Free some disk space/,
      ], ['mount -o remount,bind,ro "$BATON_HOME"', /Make its folder writable/]]
    ) {
      for (
        const command of [
          "hcom resume luna",
          "hcom claude",
          "hcom start",
          "hcom ask luna hi",
          `foreman stow --record ${stow}`,
        ]
      ) {
        const { code, stderr, last } = await within(spoil, command);
        assert.match(stderr, cause, command);
        assert.deepEqual([code === 0, last.principal], [false, luna.principal]);
      }
    }
    assert.equal(starts(lab).length, 1);
    await lab.noProcessLeft();
  },
  { ignore: !Deno.env.has("CI") && !canMount() },
);

labTest(
  "every command refuses a newer or corrupt database, and leaves it untouched",
  async (lab) => {
    await lab.ok(["hcom", "start", "--as", "luna"]);
    const file = `${lab.state}/baton.db`;
    const envelope = {
      foreground: [{ identity: "x", pid: 1 }],
      native_session: { kind: "id", value: "old" },
      schema_version: 1,
      state: file,
      stow: "s",
    };
    const stdin = JSON.stringify({
      session_id: "new",
      prompt: `Go\nHerdr reset input receipt: ${JSON.stringify(envelope)}`,
    });
    const whole = Deno.readFileSync(file);
    for (
      const [spoil, reason] of [[() => sql(lab, "PRAGMA user_version = 99"), "state-newer"], [
        () => lab.write(file, whole.slice().fill(7, 200)),
        "state-corrupt",
      ]]
    ) {
      spoil();
      const before = Deno.readFileSync(file);
      for (
        const command of [
          "hcom list",
          "hcom start",
          "hcom resume luna",
          "hcom stop all",
          "hcom ask luna hi",
          "hcom events",
          "foreman show",
          "reset-hook",
        ]
      ) {
        const { stdout, stderr } = await lab.run(command.split(" "), { stdin });
        assert.match(stdout + stderr, new RegExp(reason), command);
      }
      assert.deepEqual(Deno.readFileSync(file), before);
    }
  },
);

labTest("a closed stdout ends each command quietly, and leaves no reservation", async (lab) => {
  fakeClaude(lab);
  await codexSession(lab);
  await lab.ok(["hcom", "start", "--as", "luna"]);
  for (
    const command of [
      "hcn sessions",
      "hcn --help",
      "hcom list",
      "hcom events --follow",
      "hcom claude",
      "foreman hooks status claude",
    ]
  ) {
    const running = lab.spawn(["sh", "-c", `read _; exec ${command}`]);
    await running.closeStdout();
    await running.closeStdin();
    assert.deepEqual((({ code, stderr }) => [code, stderr])(await running.done), [1, ""], command);
  }
  assert.deepEqual(sql(lab, "SELECT name FROM instances"), [{ name: "luna" }]);
  await lab.noProcessLeft();
});

labTest(
  "input past each limit, and deeply nested JSON, is refused under a memory cap, using less than 200 MB (needs GNU time)",
  async (lab) => {
    const id = await codexSession(lab);
    const file = await sessionFile(lab, id);
    const original = lab.read(file);
    const capped = async (words, options = {}) => {
      // V8 reserves about half of this cap for code before any of it is used.
      const cap = ["sh", "-c", 'ulimit -d 1000000 && exec "$@"', "sh"];
      const result = await lab.run([...cap, "time", "-f", "peak=%M", ...words], options);
      assert(Number(/peak=(\d+)/.exec(result.stderr)[1]) < 200_000, result.stderr);
      return result;
    };
    const inspect = [
      "hcn",
      "inspect",
      "codex",
      "--native-settings",
      "--resume",
      id,
      "--cwd",
      lab.cwd,
    ];
    for (
      const [size, env] of [
        [64 * 2 ** 20 + 1, {}],
        [32 * 2 ** 30 + 1, { HCN_READ_LIMITS: "wide" }],
        [60 * 2 ** 20, {}],
      ]
    ) {
      Deno.truncateSync(file, size);
      assert.equal((await capped(inspect, { env })).json.reason, "source-too-large");
    }
    const deep = "[".repeat(200_000) + "]".repeat(200_000);
    lab.write(
      file,
      original +
        original.split("\n").findLast((line) => line.includes("turn_context")).replace(
          '"permission_profile":{',
          `"permission_profile":{"x":${deep},`,
        ) + "\n",
    );
    assert.equal((await capped(inspect)).json.permissions.reason, "permission-profile-unsupported");
    lab.remove(file);
    lab.write(
      `${file}.zst`,
      zstdCompressSync(
        original + `{"type":"response_item","x":"${"x".repeat(1e6)}"}\n`.repeat(400),
      ),
    );
    assert.equal((await capped(inspect)).json.reason, "source-too-large");

    assert.match(
      (await capped(["sh", "-c", "yes | exec hcn run codex --prompt-file -"])).stderr,
      /larger than 16 MiB/,
    );
    lab.program("codex", "exec cat /dev/zero");
    assert.match(
      (await capped(["hcn", "run", "codex", "hi"])).stderr,
      /longer than 67108864 bytes/,
    );
    lab.program(
      "codex",
      `cat ${lab.write("deep", `{"type":"item.completed","item":{"type":"x","deep":${deep}}}\n`)}`,
    );
    assert.match(
      (await capped(["hcn", "run", "codex", "hi", "--json"])).last.failure.message,
      /nests more than/,
    );
    await lab.noProcessLeft();
  },
  needs("unshare", "time"),
);
