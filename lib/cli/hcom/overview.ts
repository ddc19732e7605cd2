/** `hcom` with no arguments: shows the running and lost agents, and suggests what to run next. */
import { type Agent, runningAgents, stoppedAgents } from "../../agent/views.ts";
import { namesWith } from "../../harness/registry.ts";
import { print } from "../../system/output.ts";
import { Store } from "../../system/store.ts";
import { table } from "../../system/text.ts";
import { agentTable } from "./agent_table.ts";
import { currentScreen } from "./screen.ts";

/** The three commands that are most likely to be wanted now. */
function nextSteps(running: Agent[], stopped: Agent[]): string[][] {
  const [first = stopped[0]] = running.toSorted((a, b) =>
    Number(b.activity === "waiting") - Number(a.activity === "waiting")
  );
  const launch = [
    `hcom ${namesWith("tui")[0]}`,
    `start an agent; also ${namesWith("tui").slice(1).join(" and ")}`,
  ];
  const steps = [
    stopped.some(({ should_run }) => should_run) &&
    ["hcom restore", "bring back the agents that were lost"],
    first?.activity === "waiting" && ["hcom approvals", "see what waits for you"],
    running.length > 0 && [`hcom attach ${first.name}`, "go to its pane"],
    running.length === 0 && first && [`hcom resume ${first.name}`, "bring it back"],
    first && [`hcom ask ${first.name} "..."`, "get an answer"],
    launch,
    ["hcom sessions", "find a session to go on with"],
    ["hcom --help", "see every command"],
  ];
  return steps.filter((step) => Array.isArray(step)).slice(0, 3);
}

export function overview(): void {
  using store = new Store(Deno.env.toObject());
  const [running, stopped] = [runningAgents(store), stoppedAgents(store)];
  const shown = [...running, ...stopped.filter(({ should_run }) => should_run)];
  print(shown.length > 0 ? agentTable(shown, currentScreen()) : "No agent is running.");
  print(`\nNext:\n${table(nextSteps(running, stopped)).replace(/^/gm, "  ")}`);
}
