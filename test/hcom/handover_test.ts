/** `--terminal tmux` passes the environment and the prompt on without the disk. */
import assert from "node:assert/strict";
import { withFaults } from "../lab/faults.ts";
import { hostProgram, type Lab, tmuxTest } from "../lab/lab.ts";
import { sql } from "./agents.ts";

const LAUNCH = ["hcom", "claude", "--as", "luna", "--terminal", "tmux"];
const env = { TOKEN: "secret-value" };

async function assertNothingStored(lab: Lab) {
  const found = await lab.run(["grep", "-rlE", "-D", "skip", "secret-(value|prompt)", lab.state]);
  assert.deepEqual([found.code, found.stdout], [1, ""]);
}

tmuxTest("an environment larger than a pipe reaches the agent in its window", async (lab) => {
  const prompt = lab.model.prompt({ shell: 'echo "$TOKEN ${#LARGE}"' });
  await lab.ok([...LAUNCH, "--permission-mode", "manual", "--allowedTools=Bash", "--", prompt], {
    env: { ...env, LARGE: "x".repeat(100_000) },
  });
  assert.match((await lab.model.request(prompt, 1)).results[0], /secret-value 100000/);
  await assertNothingStored(lab);
});

tmuxTest("a kill of either side of the handover leaves nothing of it", async (lab) => {
  const arm = withFaults(lab);
  await lab.pane();
  const kills = [
    ["claude", 2, "before"],
    ["claude", 2, "after"],
    ["attend", 0, "before"],
    ["attend", 1, "before"],
    ["attend", 1, "after"],
  ];
  await lab.ok(["hcom", "start", "--as", "other"]);
  for (const [command, step, mode] of kills) {
    const disarm = arm(`hcom.ts ${command}`, step, mode);
    const { code } = await lab.run([...LAUNCH, "--", "secret-prompt"], { env });
    assert(disarm() && code !== 0, `${command} ${mode} ${step}`);
    await lab.noProcessLeft(/hcom\.ts/, 10_000);
    await assertNothingStored(lab);
    await lab.ok(["hcom", "events"]);
    assert.deepEqual(sql(lab, "SELECT * FROM instances WHERE name = 'luna'"), []);
    assert.deepEqual([...Deno.readDirSync(`${lab.state}/run`)], []);
  }
  assert.deepEqual(lab.model.turns("secret-prompt"), []);
});

tmuxTest("a tmux server that exits under the launch costs one more try", async (lab) => {
  lab.program(
    "tmux",
    `mkdir "$LAB_ROOT/tried" 2>/dev/null && { echo "server exited unexpectedly" >&2; exit 1; }
exec ${hostProgram("tmux")} "$@"`,
  );
  await lab.ok([...LAUNCH, "--", "only once"]);
  await lab.model.request("only once");
  assert.equal(lab.model.turns("only once").length, 1);
});
