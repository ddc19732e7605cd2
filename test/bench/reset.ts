/** From a turn's end to the continuation's request, against a script that clears and pastes. */
import { running } from "../hcom/agents.ts";
import { Lab } from "../lab/lab.ts";
import type { Pane } from "../lab/pane.ts";
import { openUi } from "../lab/probe.ts";
import { READY } from "../lab/sessions.ts";
import { launch } from "../mail/team.ts";
import { Foreman, OPENING } from "../reset/foreman.ts";
import { compare, measured, spin } from "./measure.ts";

const NOTE = "A line as long as one of the real instructions, give or take a little.\n".repeat(16);
const pause = () => new Promise((resolve) => setTimeout(resolve, 500));

/** The model holds its last reply, so the clock starts when the turn is let end. */
const sample = (pane: Pane, turn, finish = () => {}) => async () => {
  const { lab } = pane;
  const [end, count] = [Promise.withResolvers<void>(), lab.model.turns(OPENING).length];
  await turn({ say: "the last reply", after: end.promise });
  await pause();
  const start = performance.now();
  end.resolve();
  await finish();
  const { at } = await lab.model.requests.find(
    ({ prompt, results }) => prompt.includes(OPENING) && results.length === 0,
    count + 1,
  );
  await lab.noProcessLeft(/foreman|hcom.ts reset/, 10_000);
  await pause();
  return at - start;
};

async function heldTurn(pane: Pane, step) {
  const prompt = pane.lab.model.prompt(step);
  await pane.submit(prompt);
  await pane.lab.model.request(prompt);
}

/** It waits for the quickest sign that each harness gives, and guards nothing. */
async function clearAndPaste(pane: Pane, harness: string) {
  const { lab } = pane;
  const shows = async (text: string | RegExp) => (await pane.screen()).match(text);
  if (harness === "claude") {
    const folder = `${lab.home}/.claude/sessions`;
    const { name } = Deno.readDirSync(folder).find(({ name }) => name.endsWith(".json"));
    const status = () => lab.read(`${folder}/${name}`);
    await spin(() => status().includes('"idle"'));
    const [session] = /"sessionId":"[^"]+"/.exec(status());
    await pane.keys("/clear", "Enter");
    await spin(() => !status().includes(session) && status().includes('"idle"'));
  } else {
    await spin(async () =>
      await shows(harness === "codex" ? /the last reply[^]*Worked for/ : "the last reply") &&
      !(harness === "opencode" && await shows("esc interrupt"))
    );
    const command = harness === "pi" ? "/new" : "/clear";
    await pane.paste(command);
    await spin(() => shows(command));
    await pane.keys("Enter");
    await spin(async () => !await shows("the last reply") && await shows(READY[harness]));
  }
  await pane.paste(`${OPENING}\n${NOTE}`);
  await pane.keys("Enter");
}

export async function reset() {
  for (const harness of measured()) {
    await using lab = new Lab();
    await using plainLab = new Lab();
    const pane = await launch(lab, harness, "luna");
    const plain = await openUi(
      plainLab,
      harness,
      harness === "codex" ? ["codex", "--no-daemon"] : [harness],
    );
    const scripted = sample(
      plain,
      (step) => heldTurn(plain, step),
      () => clearAndPaste(plain, harness),
    );
    const scheduled = async (step) => {
      await heldTurn(pane, step);
      lab.spawn(["hcom", "reset", "luna", "--note", NOTE]);
      await running(lab, "luna", ({ reset }) => reset);
    };
    await compare(
      `${harness}: hcom reset / scripted clear and paste`,
      1.3,
      sample(pane, scheduled),
      scripted,
      { runs: 7 },
    );
    if (harness !== "claude") continue;

    await using foremanLab = new Lab();
    const foreman = await Foreman.start(foremanLab, harness);
    await compare(
      "claude: foreman reset / scripted clear and paste",
      3,
      sample(foreman.pane, (step) => foreman.reset(step)),
      scripted,
      { runs: 7 },
    );
  }
}
