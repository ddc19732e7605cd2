/** Resume, stop and restore, against the plain harness. */
import { agent, running } from "../hcom/agents.ts";
import { AGENTS } from "../lab/harnesses.ts";
import { Lab } from "../lab/lab.ts";
import { READY } from "../lab/sessions.ts";
import { launch } from "../mail/team.ts";
import { talk } from "../reset/launched.ts";
import { compare, measured, spin } from "./measure.ts";

const RESUME = {
  claude: (id: string) => ["claude", "--resume", id],
  codex: (id: string) => ["codex", "--no-daemon", "resume", id],
  pi: (id: string) => ["pi", "--session", id],
  opencode: (id: string) => ["opencode", "--session", id],
};

async function timed(act: () => unknown) {
  const start = performance.now();
  await act();
  return performance.now() - start;
}

/** A stopped agent that has had a turn. */
async function stopped(lab: Lab, harness: string, name: string) {
  const pane = await launch(lab, harness, name);
  await talk(pane, `hello-${name}`, name);
  const { session_id } = await agent(lab, name);
  await lab.ok(["hcom", "stop", name]);
  return RESUME[harness](session_id);
}

/** Starts the plain harness in a window, and returns its pid once it shows its history and its box. */
async function plainly(lab: Lab, words: string[], everyMs = 0) {
  const opened = await lab.tmux(
    "new-window",
    "-dP",
    "-F",
    "#{pane_id} #{pane_pid}",
    "-c",
    lab.cwd,
    ...words,
  );
  const [pane, pid] = opened.trim().split(" ");
  await spin(async () => {
    await new Promise((resolve) => setTimeout(resolve, everyMs));
    const screen = await lab.tmux("capture-pane", "-p", "-t", pane);
    return screen.includes("hello-") && screen.match(READY[words[0]]);
  });
  return Number(pid);
}

async function terminate(pid: number) {
  Deno.kill(pid, "SIGTERM");
  await spin(() =>
    Deno.readTextFile(`/proc/${pid}/stat`).then((stat) => /\) Z/.test(stat), () => true)
  );
}

export async function lifecycle() {
  for (const harness of measured()) {
    await using lab = new Lab();
    const words = await stopped(lab, harness, "luna");
    const resume = () => lab.ok(["hcom", "resume", "luna", "--terminal", "tmux"]);
    const stop = () => lab.ok(["hcom", "stop", "luna"]);
    const settle = () => new Promise((resolve) => setTimeout(resolve, 500));
    await compare(
      `${harness}: hcom resume --terminal tmux / plain resume`,
      1.6,
      async () => [await timed(resume), await stop()][0],
      async () => {
        let pid;
        return [
          await timed(async () => pid = await plainly(lab, words, 10)),
          await terminate(pid),
        ][0];
      },
      { runs: 5 },
    );
    await compare(
      `${harness}: hcom stop / exit on SIGTERM`,
      1.5,
      async () => (await resume(), await settle(), await timed(stop)),
      async () => {
        const pid = await plainly(lab, words, 10);
        await settle();
        return await timed(() => terminate(pid));
      },
      { runs: 5 },
    );
  }

  await using lab = new Lab();
  const names = Array.from({ length: 10 }, (_, n) => `agent${n}`);
  const commands = [];
  // OpenCode takes seconds to start, which would hide all else.
  for (const [n, name] of names.entries()) {
    commands.push(await stopped(lab, AGENTS[n % 3], name));
  }
  await lab.ok(["hcom", "resume", ...names]);
  const crash = async () => {
    for (const name of names) Deno.kill((await running(lab, name)).pid, "SIGKILL");
    await lab.noProcessLeft(/hcom\.ts/, 20_000);
  };
  await crash();
  await compare(
    "restore of ten agents / the same ten, plainly",
    1.3,
    async () => [await timed(() => lab.ok(["hcom", "restore"])), await crash()][0],
    async () => {
      let pids;
      const took = await timed(async () =>
        pids = await Promise.all(commands.map((words) => plainly(lab, words, 200)))
      );
      await Promise.all(pids.map(terminate));
      return took;
    },
    { runs: 3 },
  );
}
