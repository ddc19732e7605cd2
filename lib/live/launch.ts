/** Carries out an intent: reserves the name, then starts the UI here or in a tmux window. */
import { postOf, reportFile, runFolder } from "../agent/folders.ts";
import type { Intent } from "../agent/intent.ts";
import { reserve, rollBack } from "../agent/lifecycle.ts";
import type { Instance } from "../agent/model.ts";
import { settle } from "../agent/sweep.ts";
import { Foreground } from "../launch/foreground.ts";
import { type Launch, prepareLaunch } from "../launch/prepare.ts";
import { Mailbox } from "../mail/mailbox.ts";
import { recover } from "../mail/settle.ts";
import { withTeam } from "../mail/team.ts";
import { ownIdentity } from "../system/process.ts";
import { selfCommand } from "../system/self.ts";
import type { Store } from "../system/store.ts";
import type { Readiness } from "./readiness.ts";
import { agentEnvironment, type Departure, supervise } from "./supervise.ts";
import { openWindow, type WindowOptions } from "./window.ts";

async function prepare(
  store: Store,
  intent: Intent,
  announce?: (instance: Instance) => void,
): Promise<[Instance, Launch]> {
  const { claim, harness, place, saved, prompt } = intent;
  await settle(store, claim.name);
  const instance = reserve(store, { ...claim, mode: "tui", launcher: ownIdentity() });
  const { processId } = instance;
  try {
    // The id is in the hook's own command line, which no nested harness inherits.
    const tracking = {
      folder: runFolder(store, processId),
      reportFile: reportFile(store, processId),
      post: postOf(store, instance),
      receiver: [...selfCommand("hcom"), "report", processId],
      gate: [...selfCommand("reset-hook"), "--launch"],
      lister: [...selfCommand("hcom"), "list", "--json"],
    };
    const env = agentEnvironment(place.env, store, instance);
    const fork = claim.profile.basis?.forkedAt !== undefined;
    await recover(new Mailbox(store, instance.principal), place);
    const { options, files, env: forTeam } = await withTeam(store, instance, intent);
    const launch = await prepareLaunch(harness, {
      place: { ...place, env: { ...env, ...forTeam } },
      saved,
      fork,
      options,
      prompt,
      tracking,
    });
    announce?.(instance);
    return [instance, { ...launch, files: { ...launch.files, ...files } }];
  } catch (error) {
    rollBack(store, instance);
    throw error;
  }
}

/**
 * Runs the agent in this terminal until it exits. `announce` is called before the UI takes the
 * screen.
 */
export async function launchHere(
  store: Store,
  intent: Intent,
  announce: (instance: Instance) => void,
): Promise<Departure> {
  using foreground = new Foreground();
  const [instance, launch] = await prepare(store, intent, announce);
  return await supervise(store, instance, launch, foreground, intent.facts);
}

/**
 * Starts the agent in a tmux window. Returns once it is ready, or will not become so without help.
 */
export async function launchInWindow(
  store: Store,
  intent: Intent,
  options: WindowOptions,
): Promise<[Instance, Readiness]> {
  const [instance, launch] = await prepare(store, intent);
  const handover = { instance, launch, facts: intent.facts };
  return [instance, await openWindow(store, handover, Deno.env.toObject(), options)];
}
