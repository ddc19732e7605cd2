/** Agents that write to each other, and those that have not agreed to be written to. */
import assert from "node:assert/strict";
import { agent, running } from "../hcom/agents.ts";
import { tmuxTest } from "../lab/lab.ts";
import { Client, StdioClientTransport } from "../lab/mcp.ts";
import { eventually } from "../lab/wait.ts";
import { arrivesOnce, asAgent, carrying, copies, launch, settled } from "./team.ts";
import { call, states } from "./team_tools.ts";

tmuxTest("an agent borrows no authority, and reaches only those who opted in", async (lab) => {
  const pane = await launch(lab, "pi", "luna");
  await launch(lab, "claude", "nova", "--team");
  await launch(lab, "codex", "zimu");
  const runs = async (shell: string) => {
    const prompt = lab.model.prompt({ shell: `${shell} 2>&1` });
    await pane.submit(prompt);
    const { results } = await lab.model.request(prompt, 1);
    await settled(lab, "luna");
    return results[0];
  };
  const bare = "env -u HCOM_PRINCIPAL_ID -u HCOM_PROCESS_ID -u PI_SESSION_ID hcom";
  await runs(`${bare} send -b @nova -- as-the-boss; hcom send --from ci @nova -- as-a-script`);
  assert.match(
    (await carrying(lab, "> as-a-script")).body,
    /agent luna, signed \\"bigboss\\" \(not.*agent luna, signed \\"ci\\" \(not/,
  );
  lab.model.when("> a-question", [{ say: "an-answer" }]);
  assert.match(await runs("hcom ask nova a-question"), /an-answer/);
  assert.match((await carrying(lab, "> a-question")).prompt, /^\[hcom message \d+ from agent luna/);
  assert.match(await runs("hcom send --name nova @zimu -- x"), /acts only as itself/);
  assert.match(await runs("hcom mail zimu --release"), /for the user to read and release/);

  assert.match(await runs("hcom send @zimu -- unwanted"), /held, as zimu does not take/);
  assert.match(await runs("hcom ask zimu unasked"), /held, as zimu does not take/);
  assert.match((await lab.ok(["hcom", "list"])).stdout, /zimu .* 2 held/);
  await settled(lab, "zimu");
  assert.equal(copies(lab, "> unwanted"), 0);
  await lab.ok(["hcom", "mail", "zimu", "--release"]);
  assert.match((await arrivesOnce(lab, "zimu", "> unasked")).prompt, /agent luna.*\n> unwanted/);

  // One that listens has asked for it.
  const nova = await asAgent(lab, "nova");
  await lab.ok(["hcom", "send", "@luna", "--", "for-a-listener"], nova);
  assert.match(await runs("hcom listen 20 --json"), /"from":"nova".*"text":"for-a-listener"/);

  const luna = await asAgent(lab, "luna");
  for (const rule of ["hold", "refuse"]) {
    lab.write(`${lab.home}/.claude/settings.json`, { crossSessionInbound: rule });
    await lab.ok(["hcom", "send", "@nova", "--", `under-${rule}`], luna);
  }
  await lab.ok(["hcom", "send", "@nova", "--", "from-the-person"]);
  await carrying(lab, "from-the-person");
  await running(lab, "nova", ({ unread_count, held_count }) => unread_count === held_count);
  assert.deepEqual(await states(lab), [["under-hold", "held"], ["under-refuse", "refused"]]);
  assert.equal(copies(lab, "> under-"), 0);
});

tmuxTest(
  "two agents that answer each other for ever are paused, and the person is told",
  async (lab) => {
    for (const [name, other] of [["luna", "nova"], ["nova", "luna"]]) {
      await launch(lab, "pi", name, "--team");
      lab.model.when(`> for-${name}`, [call("pi", "send", { to: other, text: `for-${other}` })]);
    }
    await lab.ok(["hcom", "send", "@luna", "--", "for-luna"]);
    await running(lab, "nova", ({ paused_count }) => paused_count === 1);
    const { code, stdout } = await lab.run(["hcom", "wait", "luna", "nova"]);
    assert.deepEqual([code, /nova: waiting for you \(its mail is paused\)/.test(stdout)], [
      3,
      true,
    ]);
    assert.match((await lab.ok(["hcom", "list"])).stderr, /waits for your word/);
    assert.equal(copies(lab, "> for-nova"), 30);
    await lab.ok(["hcom", "mail", "nova", "--release"]);
    await eventually("a further round", () => copies(lab, "> for-nova") > 32);
  },
);

tmuxTest("the team's tools answer MCP's own client, and take text only", async (lab) => {
  await launch(lab, "pi", "luna", "--team");
  await launch(lab, "pi", "nova", "--team");
  await launch(lab, "pi", "zimu");
  const client = new Client({ name: "test", version: "1" });
  const env = { ...lab.env, ...(await asAgent(lab, "luna")).env };
  await client.connect(new StdioClientTransport({ command: "hcom", args: ["tools"], env }));
  try {
    assert.deepEqual((await client.listTools()).tools.map(({ name }) => name), [
      "list",
      "send",
      "wait",
    ]);
    const use = (name, input) => client.callTool({ name, arguments: input });
    assert.doesNotMatch((await use("list", {})).content[0].text, /zimu|luna/);
    lab.write("secret.txt", "a-secret-word");
    for (
      const [name, input] of [["send", { to: "zimu", text: "x" }], ["send", {
        to: "nova",
        file: "secret.txt",
      }], ["approve", {}]]
    ) {
      assert.equal((await use(name, input)).isError, true);
    }
    await use("send", { to: "nova", text: "a-letter", from: "bigboss" });
    assert.match((await arrivesOnce(lab, "nova", "a-letter")).prompt, /from agent luna \(/);
    await use("send", { to: "bigboss", text: "for-you" });
    assert.equal((await lab.ok(["hcom", "listen", "5", "--json"])).json.text, "for-you");
    assert.equal((await agent(lab, "zimu")).unread_count, 0);
  } finally {
    await client.close();
  }
});
