/** hcom's lookups, and the hook. */
import { markRunning, recordStop, reserve } from "../../lib/agent/lifecycle.ts";
import { currentRecord } from "../../lib/agent/lookup.ts";
import { Store } from "../../lib/system/store.ts";
import { Lab } from "../lab/lab.ts";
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
  for (let n = 50; n < 500; n++) await lab.ok(["hcom", "start", "--as", `agent${n}`]);
  for (
    const [words, shown] of [["list", "agent499"], ["events", "agent499"], [
      "restore --dry-run",
      "",
    ]]
  ) {
    await compare(
      `hcom ${words}, 500 agents / empty run`,
      7,
      process(lab, ["hcom", ...words.split(" ")], shown),
      empty,
      { runs: 11 },
    );
  }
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
