/**
 * `hcn doctor`: checks what is installed, and gives the command that mends each problem. It changes
 * nothing.
 */
import type { Harness } from "../harness/harness.ts";
import { HARNESSES, partOf, supports } from "../harness/registry.ts";
import type { Place } from "../harness/session.ts";
import { versionOf } from "../harness/short_command.ts";
import { findOriginalHooks } from "../hooks/original.ts";
import { hookStatus } from "../hooks/status.ts";
import { which } from "../system/executable.ts";
import { ifPresent } from "../system/files.ts";
import { ownIdentity, platform } from "../system/process.ts";
import { messageOf, reasonOf, Refusal, refuse } from "../system/refusal.ts";
import { SCHEMA_VERSION, stateFolder, Store } from "../system/store.ts";
import { shellWords } from "../system/text.ts";
import { utility } from "../system/utility.ts";
import { inheritedPane } from "../terminal/open.ts";
import type { Check } from "./check.ts";
import { silentAgents } from "./silence.ts";

type Finding = Omit<Check, "subject">;

/**
 * Runs one check, and reports an error as a problem. `remedy` goes with any finding that is not ok
 * and has no remedy of its own.
 */
async function check(
  subject: string,
  find: () => Finding | Promise<Finding>,
  remedy: string,
): Promise<Check> {
  try {
    const finding = await find();
    return finding.status === "ok" ? { subject, ...finding } : { subject, remedy, ...finding };
  } catch (error) {
    // The message of this refusal already names its remedy.
    const isExplained = error instanceof Refusal && error.reason === "session-unavailable";
    const failed: Check = { subject, status: "problem", detail: messageOf(error) };
    return isExplained ? failed : { ...failed, remedy };
  }
}

async function harnessChecks(
  { name, npmPackage, testedVersion: tested }: Harness,
  place: Place,
): Promise<Check[]> {
  const path = which(name, place.env, place.cwd);

  const checks = [check(name, async () => {
    if (!path) return { status: "note", detail: "not on PATH" };
    const version = await versionOf(path, place.env, place.cwd);
    if (!version) return { status: "problem", detail: `${path} does not print its version` };
    return version === tested
      ? { status: "ok", detail: `${version} at ${path}` }
      : { status: "note", detail: `${version} at ${path}; Baton is tested with ${tested}` };
  }, `npm install -g ${npmPackage}@${tested}`)];
  if (path && supports(name, "sessions")) {
    const store = await partOf(name, "sessions");
    checks.push(check(`${name} store`, () => {
      const { length } = store.list({ ...place, everywhere: true });
      return {
        status: "ok",
        detail: `${length} session${length === 1 ? "" : "s"} in ${store.root(place)}`,
      };
    }, shellWords(["chmod", "-R", "u+rX", store.root(place)])));
  }
  if (path && supports(name, "hooks")) {
    checks.push(check(`${name} hook`, async () => {
      const { installed, problem } = await hookStatus(name, place);
      if (problem === null) {
        return {
          status: "ok",
          detail: (await partOf(name, "hooks")).trust ? "installed and trusted" : "installed",
        };
      }
      return installed
        ? { status: "problem", detail: problem }
        : { status: "note", detail: "not installed; only `foreman reset` needs it" };
    }, `foreman hooks add ${name}`));
  }
  return Promise.all(checks);
}

function terminal({ env, cwd }: Place): Finding {
  const pane = inheritedPane(env);
  const inside = pane ? `; this is ${pane.terminal} pane ${pane.id}` : "";
  if (which("tmux", env, cwd)) {
    return { status: "ok", detail: utility("tmux", ["-V"]).stdout.trim() + inside };
  }
  return {
    status: pane ? "ok" : "note",
    detail: `no tmux on PATH; a reset needs tmux or Herdr${inside}`,
  };
}

function state({ env }: Place): Finding {
  const folder = stateFolder(env);
  const file = `${folder}/baton.db`;
  const info = ifPresent(() => Deno.statSync(file));
  if (!info?.size) return { status: "ok", detail: `none yet; it will be in ${folder}` };
  const ownerOnly = `${shellWords(["chmod", "700", folder])} && ${
    shellWords(["chmod", "600", file])
  }`;
  try {
    using store = new Store(env);
    if (store.get<{ quick_check: string }>("PRAGMA quick_check")?.quick_check !== "ok") {
      throw refuse("state-corrupt", `${file} is damaged`);
    }
  } catch (error) {
    const remedies: Record<string, string> = {
      "state-newer": "deno task install, from a newer Baton",
      "state-corrupt": shellWords(["mv", file, `${file}.damaged`]),
      "state-busy": "hcn doctor",
    };
    return {
      status: "problem",
      detail: messageOf(error),
      remedy: remedies[reasonOf(error)] ?? ownerOnly,
    };
  }
  const modes = [Deno.statSync(folder), info].map(({ mode }) => ((mode ?? 0) & 0o777).toString(8));
  if (modes.join() === "700,600") {
    return { status: "ok", detail: `${file}, schema ${SCHEMA_VERSION}` };
  }
  return {
    status: "problem",
    detail: `${folder} and its file have modes ${modes.join(" and ")}`,
    remedy: ownerOnly,
  };
}

function originalHooks(place: Place): Finding {
  const files = findOriginalHooks(place).map(({ file }) => file);
  if (files.length === 0) return { status: "ok", detail: "none of its hooks were found" };
  return {
    status: "note",
    detail: `its hooks, which Baton's hcom ignores, still run from ${files.join(", ")}`,
  };
}

export async function examine(place: Place): Promise<Check[]> {
  const harnesses = await Promise.all(
    HARNESSES.map((harness) => harnessChecks(harness, place)),
  );
  return [
    ...harnesses.flat(),
    ...await silentAgents(place),
    await check("original hcom", () => originalHooks(place), "foreman hooks remove original-hcom"),
    await check(
      "terminal",
      () => terminal(place),
      platform.remedies.tmux,
    ),
    await check(
      "processes",
      () => ({ status: "ok", detail: `identified, as pid ${ownIdentity().pid}` }),
      platform.remedies.processes,
    ),
    await check("state", () => state(place), "export BATON_HOME=~/.local/state/baton"),
  ];
}
