/** hcom's lookups, the hook, and a whole reset. */
import { currentRecord } from "../../lib/agent/lookup.ts";
import { markRunning, recordStop, reserve } from "../../lib/agent/lifecycle.ts";
import { Store } from "../../lib/system/store.ts";
import { Lab } from "../lab/lab.ts";
import { eventually } from "../lab/wait.ts";
import { Foreman, OPENING } from "../reset/foreman.ts";
import { compare, emptyRun, process } from "./measure.ts";

/** A store in which one name has had all of the lifecycles, which is the worst case. */
function history(folder: string, lifecycles: number) {
  using store = new Store({ BATON_HOME: folder }, { create: true });
  const profile = {
    tool: "shell",
    tag: null,
    directory: "/",
    options: [],
    variables: {},
    endpoints: null,
    settings: null,
    sessionId: null,
    sessionFile: null,
  };
  store.transaction(() => {
    for (let n = 0; n < lifecycles; n++) {
      const instance = reserve(store, {
        name: "luna",
        origin: "launched",
        mode: "tui",
        profile,
        launcher: null,
      });
      markRunning(store, instance, null);
      recordStop(store, instance.processId, "exited");
    }
  });
  return new Store({ BATON_HOME: folder });
}

export async function agents() {
  await using lab = new Lab();
  const empty = emptyRun(lab);
  for (const name of ["ana", "bo", "cy"]) await lab.ok(["hcom", "start", "--as", name]);
  await compare(
    "hcom list, three agents / empty run",
    2,
    process(lab, ["hcom", "list"], "ana"),
    empty,
  );
  for (let n = 3; n < 50; n++) await lab.ok(["hcom", "start", "--as", `agent${n}`]);
  await compare(
    "hcom list --json, 50 agents / empty run",
    3,
    process(lab, ["hcom", "list", "--json"], "agent49"),
    empty,
  );
  await compare(
    "hook, ordinary prompt / empty run",
    0.3,
    process(lab, [
      "sh",
      "-c",
      `exec reset-hook < ${lab.write("prompt.json", { prompt: "Go on. ".repeat(200) })}`,
    ]),
    empty,
  );
  using many = history(`${lab.root}/many`, 100_000);
  using few = history(`${lab.root}/few`, 100);
  const lookUps = (store: Store) => () => {
    for (let n = 0; n < 200; n++) currentRecord(store, "luna");
  };
  await compare(
    "200 principal lookups, 100,000 lifecycles / 100",
    1.5,
    lookUps(many),
    lookUps(few),
  );
}

export async function reset() {
  await using lab = new Lab();
  await using bareLab = new Lab();
  const [foreman, bare] = [
    await Foreman.start(lab, "claude"),
    await Foreman.start(bareLab, "claude", { hooks: false, bind: false }),
  ];
  // The model holds its last reply, so the clock starts when the turn is let end.
  const sample = ({ lab, pane }: Foreman, turn, finish) => async () => {
    const [end, count] = [Promise.withResolvers<void>(), lab.model.turns(OPENING).length];
    await turn({ after: end.promise });
    const start = performance.now();
    end.resolve();
    await finish();
    const { at } = await lab.model.requests.find(
      ({ prompt, results }) => prompt.includes(OPENING) && results.length === 0,
      count + 1,
    );
    await pane.shows("carrying on");
    await lab.noProcessLeft(/foreman/, 10_000);
    return at - start;
  };
  const { pid } = bareLab.processes().find(({ command }) => command.startsWith("claude"))!;
  const status = () => bareLab.read(`${bareLab.home}/.claude/sessions/${pid}.json`);
  const spin = async (check) => {
    while (!check()) await new Promise((resolve) => setTimeout(resolve, 2));
  };
  const scripted = async () => {
    await spin(() => status().includes('"idle"'));
    const [session] = /"sessionId":"[^"]+"/.exec(status());
    await bare.pane.keys("/clear", "Enter");
    await spin(() => !status().includes(session) && status().includes('"idle"'));
    await bare.pane.paste(
      `${OPENING}\n${
        "A line as long as one of the real instructions, give or take a little.\n".repeat(16)
      }`,
    );
    await bare.pane.keys("Enter");
  };
  await eventually("Claude's status", status);
  await compare(
    "reset in tmux / scripted clear and paste",
    3,
    sample(foreman, (then) => foreman.reset(then), () => {}),
    sample(bare, (then) => bare.tool("true", then), scripted),
    { runs: 9 },
  );
}
