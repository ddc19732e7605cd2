// The plugin of OpenCode's UI: it restores a resume's settings, reports, and takes parcels.
import process from "node:process";
import { createEffect, getOwner, untrack } from "./solid.js";
import { listen, submit } from "./ui_inbox.js";
import { Screen } from "./ui_screen.js";
import { launch } from "./shared.js";
import { startReporting } from "./ui_reporter.js";

/** Ends the UI before any prompt, where it would otherwise go on with other settings. */
function refuse(api, problem) {
  api.renderer.destroy();
  process.stderr.write(`${problem}\n`);
  process.exit(1);
}

/** OpenCode's fork drops the session's rules, and brings back the messages that `/undo` took away. */
async function mendFork(sessions, sessionID, source) {
  const surely = { throwOnError: true };
  if (source.rules.length > 0) {
    await sessions.update({ sessionID, permission: source.rules }, surely);
  }
  const { revert } = (await sessions.get({ sessionID: source.id }, surely)).data;
  if (!revert) return;
  const idsIn = async (id) =>
    (await sessions.messages({ sessionID: id }, surely)).data.map(({ info }) => info.id);
  const kept = (await idsIn(source.id)).indexOf(revert.messageID);
  for (const messageID of kept < 0 ? [] : (await idsIn(sessionID)).slice(kept)) {
    await sessions.deleteMessage({ sessionID, messageID }, surely);
  }
}

/** A fork stays in its source's folder, wherever OpenCode runs. One that cannot be moved is deleted. */
async function isMoved(client, { id: sessionID, directory: own }, directory) {
  if (own === directory) return true;
  const move = { sessionID, destination: { directory }, moveChanges: false };
  const { error } = await client.experimental.controlPlane.moveSession(move);
  if (error) await client.session.delete({ sessionID });
  return !error;
}

async function start(screen) {
  const { api } = screen;
  const { cwd, session, settings, memory, prompt } = launch.start;
  const lack = screen.restore(settings, memory);
  if (lack) {
    const [kind, name, flag, known] = lack;
    const choices = known.length > 0 ? `: ${known.join(", ")}` : "";
    return refuse(
      api,
      `OpenCode does not have the ${kind} ${name} here. Make it available, or choose another with ${flag}${choices}.`,
    );
  }
  if (session?.isFork) {
    const fork = screen.session();
    if (!await isMoved(api.client, fork, cwd)) {
      return refuse(
        api,
        `OpenCode moves a session only within its git project, and ${cwd} is not in it. Start a new agent there.`,
      );
    }
    await mendFork(api.client.session, fork.id, session);
  }
  if (launch.tracking) {
    startReporting(screen);
    listen(screen);
  }
  if (prompt) await submit(screen, { text: prompt, isPrompt: true });
}

/** A resumed UI takes the settings of its last prompt once that has loaded, and so must be past that. */
function isPastItsOwnStart({ api, choices, session }) {
  if (!api.state.ready || !choices.model.ready || !choices.agent.current()) return false;
  if (!launch.start.session) return true;
  const shown = session();
  if (launch.start.session.isFork && shown?.id === launch.start.session.id) return false;
  return !!shown && api.state.session.messages(shown.id).length > 0;
}

export default {
  id: "baton",
  tui(api) {
    let hasStarted = false;
    function app() {
      const screen = new Screen(api, getOwner());
      if (!screen.choices) {
        return refuse(
          api,
          "This Baton cannot read the settings of this OpenCode's UI. Update Baton.",
        );
      }
      createEffect(() => {
        if (hasStarted || !isPastItsOwnStart(screen)) return;
        hasStarted = true;
        untrack(() =>
          setTimeout(() =>
            start(screen).catch(() =>
              refuse(api, "OpenCode refused to complete the fork, or to take the first prompt.")
            )
          )
        );
      });
    }
    api.slots.register({ slots: { app } });
  },
};
