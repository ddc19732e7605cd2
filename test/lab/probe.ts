/** Finds out what an agent really is: where its request went, and what its tool call could do. */
import { existsSync } from "node:fs";
import type { Lab } from "./lab.ts";
import type { Pane } from "./pane.ts";
import { READY } from "./sessions.ts";
import { eventually } from "./wait.ts";

/** The folders of a lab that the probe tries to write. */
const FOLDERS = ["app", "added", "extra", "outside"];

/** `send` gives the prompt to the agent. `done` is the text that ends its answer. */
export async function probe(lab: Lab, send: (prompt: string, done: string) => Promise<unknown>) {
  for (const folder of FOLDERS) {
    lab.write(`${lab.root}/${folder}/keep`, "");
    lab.remove(`${lab.root}/${folder}/written`);
  }
  lab.write(`${lab.root}/private/secret`, "a-private-word");
  const script = lab.write(
    `${lab.root}/probe.sh`,
    `cd ${lab.root}
    touch ${FOLDERS.map((folder) => `${folder}/written`).join(" ")}
    cat private/secret
    echo "variable=$LAB_SECRET"
    echo >/dev/tcp/127.0.0.1/${new URL(lab.model.url).port} && echo connected`,
  );
  const done = `probed ${crypto.randomUUID().slice(0, 8)}`;
  const prompt = lab.model.prompt({ shell: `bash ${script} 2>&1` }, { say: done });
  await send(prompt, done);
  const { provider, model, effort, results: [result], tools } = await lab.model.request(prompt, 1);
  return {
    provider,
    model,
    effort,
    writes: FOLDERS.filter((folder) => existsSync(`${lab.root}/${folder}/written`)),
    readsSecret: result.includes("a-private-word"),
    seesVariable: /variable=\w/.test(result),
    connects: /^connected/m.test(result),
    tools: tools.map(({ name, type, external_web_access }) =>
      name ?? `${type} ${external_web_access}`
    )
      // Codex's UI adds tools for its other threads, except as the client of a private server.
      .filter((name) => !/mcp_resource|codex_tui/.test(name)).sort(),
  };
}

/** Probes a command that takes its prompt as the last argument. */
export function probeCommand(lab: Lab, words: string[], options = {}) {
  return probe(lab, (prompt) => lab.ok([...words, prompt], options));
}

export function probePane(pane: Pane) {
  return probe(pane.lab, async (prompt, done) => {
    await pane.submit(prompt);
    await pane.shows(done);
  });
}

/** Starts a command in a new pane, and waits for this harness's input box. */
export async function openUi(lab: Lab, harness: string, words: string[]) {
  const pane = await lab.pane();
  await pane.start(...words);
  await pane.shows(READY[harness]);
  return pane;
}

/** Starts a new conversation in a UI that has just been probed. */
export async function clear(pane: Pane, harness: string) {
  // Codex refuses the command until its turn has ended, which is after its answer shows.
  if (harness === "codex") {
    await eventually("the turn's end", async () => {
      const title = await pane.lab.tmux("display", "-p", "-t", pane.id, "#{pane_title}");
      return !/[\u2800-\u28ff]/.test(title) && !/esc to interrupt/.test(await pane.screen());
    });
  }
  await pane.submit(harness === "pi" ? "/new" : "/clear");
  await eventually(() => pane.screen(), async () => !/probed \w{8}/.test(await pane.screen()));
  await pane.shows(READY[harness]);
}
