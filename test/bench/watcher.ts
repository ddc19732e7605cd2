/** What watching costs, and how soon a change shows. It reads /proc, so it is for Linux. */
import { Lab } from "../lab/lab.ts";
import { openUi } from "../lab/probe.ts";
import { compare, denoRun, measured } from "./measure.ts";

const FLAGS = {
  claude: ["--permission-mode", "manual", "--allowedTools=Bash"],
  codex: ["--no-daemon"],
  pi: [],
  opencode: [],
};
const IDLE_MS = 5000;

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
const memory = (pid: number) =>
  Number(/VmRSS:\s*(\d+)/.exec(Deno.readTextFileSync(`/proc/${pid}/status`))[1]) / 1024;
const cpuMs = (pid: number) =>
  [...Deno.readDirSync(`/proc/${pid}/task`)].reduce(
    (sum, { name }) =>
      sum + parseInt(Deno.readTextFileSync(`/proc/${pid}/task/${name}/schedstat`)) / 1e6,
    0,
  );

/** From Enter to the request that follows one tool call. */
const turn = (pane) => async () => {
  const { model } = pane.lab;
  const say = `said ${crypto.randomUUID().slice(0, 8)}`;
  const prompt = model.prompt({ shell: "true" }, { say });
  await pane.paste(prompt);
  await pane.shows(prompt);
  await pause(200);
  const start = performance.now();
  await pane.keys("Enter");
  const { at } = await model.request(prompt, 1);
  await pane.shows(say);
  await pause(200);
  return at - start;
};

export async function watcher() {
  for (const harness of measured()) {
    const flags = FLAGS[harness];
    await using lab = new Lab();
    await using plainLab = new Lab();
    const own = flags.filter((flag) => flag !== "--no-daemon");
    const pane = await openUi(lab, harness, ["hcom", harness, "--as", "luna", ...own]);
    const plain = await openUi(plainLab, harness, [harness, ...flags]);
    await compare(`${harness}: watched turn / plain turn`, 1.1, turn(pane), turn(plain), {
      runs: 21,
    });

    const list = lab.spawn(["hcom", "list", "--watch", "--json"]);
    const shows = (activity: string, from: number) =>
      list.events.find((agents) =>
        agents[0].activity === activity && list.events.all.indexOf(agents) >= from
      );
    await compare(
      `${harness}: turn's end to hcom list / 200 ms`,
      1,
      async () => {
        const [end, from] = [Promise.withResolvers(), list.events.all.length];
        const prompt = lab.model.prompt({ after: end.promise });
        await pane.submit(prompt);
        await Promise.all([shows("working", from), lab.model.request(prompt)]);
        const [start, next] = [performance.now(), list.events.all.length];
        end.resolve();
        await shows("idle", next);
        return performance.now() - start;
      },
      () => 200,
      { runs: 9 },
    );
    list.child.kill();

    const idleDeno = lab.spawn(denoRun(lab, "idle.ts", "setInterval(() => {}, 1e6)")).child.pid;
    const { pid } = lab.processes().find(({ command }) => /hcom\.ts \w+ --as/.test(command));
    await compare(
      `${harness}: idle watcher's CPU time / time passed`,
      0.005,
      async () => {
        const before = cpuMs(pid);
        await pause(IDLE_MS);
        return cpuMs(pid) - before;
      },
      () => IDLE_MS,
      { runs: 3 },
    );
    await compare(
      `${harness}: idle watcher's memory / idle Deno's`,
      1.3,
      () => memory(pid),
      () => memory(idleDeno),
      { runs: 1, unit: "MB" },
    );
  }
}
