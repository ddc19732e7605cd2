/**
 * The catalogue of reasons: every code that Baton gives, with its cause and its remedy.
 * `deno task reasons` writes `docs/reasons.md` from it. Commands import only its type.
 */

interface Group {
  /** Where these codes appear. */
  intro?: string;
  codes: Record<string, readonly [cause: string, remedy: string]>;
}

/** By heading. */
export const REASONS = {
  "Settings": {
    intro: "The `reason` of `hcn inspect --native-settings`. `hcom` uses the same codes.",
    codes: {
      "invalid-request": ["A wrong flag, id or folder", "Correct the command line"],
      "unsupported-harness": ["The harness cannot do this", "Name one that the message lists"],
      "cwd-refused": [
        "The folder is missing, or is not the session's",
        "Pass the session's own folder",
      ],
      "session-unavailable": [
        "No file, several, a link, another session's header, an archived thread, too many entries, or a line that is not JSON",
        "Follow `detail`",
      ],
      "source-too-large": ["The file or a line is past a limit", "Set `HCN_READ_LIMITS=wide`"],
      "source-changed": ["The file changed during the read", "Let its agent finish"],
      "source-incomplete": ["The last line has no end", "Wait, or resume once with `hcom`"],
      "settings-unavailable": [
        "The latest settings are missing, invalid or cannot be restored",
        "Run one turn in the harness itself",
      ],
    },
  },
  "Permissions": {
    intro: "These appear only inside `permissions`; the model settings are still available.",
    codes: {
      "permissions-unrecorded": [
        "The record has no permissions",
        "Run one turn in the harness itself",
      ],
      "approval-policy-unsupported": [
        "The policy is not `on-request` or `never`",
        "Use `hcom ask` for approvals",
      ],
      "permission-profile-unsupported": [
        "The sandbox is not plain read-only",
        "Use `hcom ask` for approvals",
      ],
    },
  },
  "Runs": {
    intro: "The `issue` of a failure whose class is `rejected`. No process was created.",
    codes: {
      "invalid-option-value": [
        "A bad flag, prompt, folder, session or config file",
        "Follow the message",
      ],
      "mutually-exclusive-options": ["Two flags that say the same thing", "Pass one"],
      "prompt-flag-injection": ["A bare prompt starts with a hyphen", "Use `--prompt`"],
      "unsupported-option": [
        "A flag that Baton or this harness lacks",
        "Pass the native flag after `--`",
      ],
      "unsupported-on-resume": [
        "The option, or a project's limit, cannot hold for this kind of resume",
        "Leave out the flag that the message names, or start a new session",
      ],
      "unknown-tool-name": [
        "No portable tool has that name",
        "Use one that the message lists, or `native:NAME`",
      ],
      "invalid-tool-grant": [
        "`--tools` goes beyond another limit, or beyond what the harness can be held to",
        "Ask for less, or lift the limit that the message names",
      ],
      "no-session-mode": [
        "The harness cannot be held open for many turns",
        "Name one that the message lists",
      ],
      "unknown-effort": ["The harness has no such effort", "Pick a listed one"],
      "invalid-env": ["A bad `--env`, or no `HOME`", "Write `NAME=VALUE`"],
      "native-settings-changed": [
        "The fingerprint no longer matches",
        "Inspect again, and check the settings",
      ],
      "native-settings-unavailable": [
        "The session cannot be read, or cannot have approvals",
        "Inspect it to see why",
      ],
    },
  },
  "Verified runs": {
    intro: "The `reason` in `nativeApproval`. Read its `prompt` before you send anything again.",
    codes: {
      "request-refused": ["A refusal above, or an active goal", "Correct it, or pause the goal"],
      "spawn-failed": ["The harness cannot be started", "Install it, or mend `PATH`"],
      "native-settings-mismatch": [
        "The harness would use other settings",
        "Make the saved ones available",
      ],
      "native-protocol-failed": [
        "An error or a malformed reply, such as a second writer",
        "Follow the harness's words",
      ],
      "native-protocol-timeout": ["A step of the start took too long", "Run the harness by hand"],
      "unsupported-native-interaction": [
        "A request cannot be relayed, or is past a bound",
        "Resume in the terminal",
      ],
      "approval-channel-lost": [
        "Stdin ended, or a decision was too long or not UTF-8",
        "Keep stdin open until `done`",
      ],
      "native-process-failed": ["The turn failed or was interrupted", "See the class"],
      "native-process-ended": ["The harness exited or was stopped early", "See the message"],
      "timeout": ["A time limit passed", "Raise it"],
      "inactivity": ["A time limit passed", "Raise it"],
    },
  },
  "Failure classes": {
    intro:
      "A failure's `class`, which can also be `timeout`. The harness's error code or HTTP status decides it, and its words only if it gives neither. The first seven are `retryable`, which describes the cause and is no leave to resend.",
    codes: {
      "rate-limit": ["The provider takes no more requests for now", "Wait"],
      "usage-limit": ["The plan's limit is reached", "Wait until it resets"],
      "quota": ["The account has no credit", "Pay, or use another account"],
      "auth": ["The login is missing, wrong or expired", "Log in again"],
      "transport": [
        "The harness or the model was not reached",
        "Check the install and the network",
      ],
      "unavailable": [
        "The provider failed, or has no such model",
        "Try again, or pick another model",
      ],
      "trust-refused": ["The harness does not trust the folder", "Trust it in the harness"],
      "task": ["The response failed or was interrupted", "Read the message"],
      "native": [
        "The harness exited with no error event",
        "Read the message; the prompt may have run",
      ],
      "budget": ["The response used up `--max-steps`", "Resume it, or raise the limit"],
      "rejected": ["The run was refused", "See its `issue`"],
      "internal": ["A fault in Baton", "Report it"],
    },
  },
  "Inputs": {
    intro: "Why a session rejected a `send` or an `answer`.",
    codes: {
      "closed": ["The session was closing, and nothing was sent", "Resume it, and send it there"],
      "no-open-question": ["The last turn asked nothing", "Use `send`"],
      "native-rejected": ["The harness refused it; an `error` says why", "Send it again later"],
      "write-failed": [
        "The harness ended before it answered, so it may have arrived",
        "Look at the session before you send it again",
      ],
    },
  },
  "Decisions": {
    intro: "Why an answer to an approval request was rejected.",
    codes: {
      "invalid-decision": ["Not exactly the five keys", "Send a correct one"],
      "decision-conflict": ["A used id with other content", "Use a new id"],
      "request-unavailable": ["Unknown, answered or cleared", "None; do not send it elsewhere"],
      "choice-unavailable": ["Not offered", "Pick an offered choice, under a new id"],
      "self-approval": ["The agent answered itself", "Answer from another terminal"],
    },
  },
  "Cleared requests": {
    intro: "Why a request stopped waiting, in `approval-cleared`.",
    codes: {
      "native-resolved": ["The harness has its answer", "None"],
      "turn-ended": ["The turn ended first", "None"],
      "process-ended": ["The harness exited or was stopped", "See the failure"],
      "channel-failed": ["Decisions could no longer arrive", "Keep stdin open until `done`"],
    },
  },
  "Launches": {
    intro:
      "The `reason` of a `refused` control record, besides `invalid-request` and `cwd-refused`.",
    codes: {
      "unsupported-interface": [
        "The `--interface` is not this harness's",
        "Pick a pair that the message lists",
      ],
      "resume-unavailable": [
        "No such session, it is open elsewhere, its endpoint has changed, or its settings cannot be restored",
        "Read stderr",
      ],
      "executable-unavailable": ["The harness is not on `PATH`", "Install it"],
      "spawn-rejected": [
        "A signal came first, the system refused, or the agent's private server failed",
        "Read stderr, then launch again",
      ],
    },
  },
  "Agents": {
    codes: {
      "invalid-name": ["A bad name or tag", "Use letters, digits and `_`"],
      "unknown-agent": ["No such name, principal or session", "`hcom list --stopped`"],
      "name-in-use": ["An agent runs under that name", "`hcom stop`, or pick another name"],
      "session-in-use": [
        "A process has the session open",
        "Quit that process, or fork the session",
      ],
      "not-resumable": [
        "No session file, no folder, or a tool that hcom cannot start",
        "Launch afresh, or adopt an earlier session",
      ],
      "principal-missing": [
        "A record of the principal is missing",
        "Restore the state, or pass `--fresh-principal`",
      ],
      "principal-corrupt": [
        "A record of the principal is damaged",
        "Restore the state, or pass `--fresh-principal`",
      ],
      "principal-disagrees": [
        "The records name different principals",
        "Restore the state, or pass `--fresh-principal`",
      ],
      "principal-tied": [
        "Two principals are tied for the newest",
        "Restore the state, or pass `--fresh-principal`",
      ],
      "endpoint-changed": [
        "The history would go to another endpoint or account",
        "Put the setting back, or pass `--accept-endpoint`",
      ],
      "process-unseen": [
        "The agent's process cannot be seen from here",
        "Run it where the agent runs, or use `hcom stop --gone`",
      ],
      "lifecycle-changed": ["Another command got there first", "Look, then try again"],
      "launch-failed": ["The harness ended as it started", "Read its last words in the message"],
      "not-ready": ["A restored agent shows a dialog, or has not reported", "`hcom attach NAME`"],
      "stop-failed": ["A process could not be ended", "Stop it from outside the sandbox"],
    },
  },
  "Mail and approvals": {
    codes: {
      "invalid-message": [
        "It is empty, too large, or names no known message",
        "Follow the message",
      ],
      "mailbox-full": [
        "A recipient has 1,000 unread messages",
        "Resume it, or `hcom mail NAME --drop`",
      ],
      "not-on-team": [
        "An agent wrote to one that has not opted in",
        "Launch both with `--team`, or release the message",
      ],
      "person-only": [
        "An agent's process ran what only the person may",
        "Run it from a terminal of your own",
      ],
      "not-watched": ["The agent joined, or its launcher has died", "Stop it, and resume it"],
      "no-pane": ["The agent is stopped, or runs outside tmux", "Resume it with `--terminal tmux`"],
      "several-requests": [
        "The agent has more than one request waiting",
        "Name the request by its id",
      ],
      "dialog-only": ["Only the harness's own dialog takes this answer", "`hcom attach NAME`"],
    },
  },
  "Any command": {
    codes: {
      "usage": ["The command line is wrong", "See the command's `--help`"],
      "state-unusable": [
        "A full disk, a read-only folder or a linked file",
        "Mend that, or set `BATON_HOME`",
      ],
      "state-corrupt": [
        "The file is damaged, or is another program's",
        "Restore it, or move it away",
      ],
      "state-newer": ["A later Baton wrote it", "Upgrade"],
      "state-busy": ["Another process holds it", "Try again"],
      "not-ours": ["The install would replace another program's file", "Choose another `--root`"],
      "unexpected_error": [
        "Anything else, such as a lost connection",
        "Read the message, and run `hcn doctor`",
      ],
    },
  },
  "Resets": {
    intro: "Refusals that leave the context intact.",
    codes: {
      "not_bound": [
        "The caller is no foreman, or several could be meant",
        "`foreman bind`, or pass `--foreman`",
      ],
      "not_in_pane": [
        "Only a bound foreman can reset itself",
        "Run it from the foreman's own tool call",
      ],
      "pane_required": ["The pane cannot be told", "Pass `--pane`"],
      "unsupported_runtime": [
        "The pane has no harness in front that can be reset",
        "Name the right pane",
      ],
      "terminal_unavailable": ["tmux or Herdr does not answer", "Check the socket and the pane"],
      "foreground_unreadable": [
        "The foreground has no single leader",
        "Start the harness as its own job",
      ],
      "native_hint_missing": [
        "The pane does not know the session",
        "Add the hook, and restart the harness",
      ],
      "native_hint_malformed": [
        "The terminal's record of the session is not valid",
        "Restart the harness",
      ],
      "native_hint_changed": [
        "The pane shows another session",
        "Bind again, from the foreman itself",
      ],
      "invalid_record": ["A record has the wrong shape", "Correct it"],
      "record_conflict": ["The id is used for other content", "Use a new id"],
      "unknown_record": ["The foreman has no such record", "`foreman show`"],
      "explicit_reset_required": ["The flag is missing", "Pass `--explicit-reset`"],
      "stow_not_ready": ["A required file has changed", "Put it back, or stow again"],
      "user_hold_open": [
        "A hold waits for the user",
        "`foreman hold resume`, once they have answered",
      ],
      "events_pending": ["An event is not acknowledged", "`foreman event ack`"],
      "handoff_hold_required": ["Members are active", "Resolve them, or record a handoff"],
      "hook_not_installed": ["The hook would not run", "`foreman hooks add`"],
      "settings_unusable": ["A settings file is not plain JSON", "Mend it"],
      "input_box_not_empty": ["A draft or a dialog", "Clear it yourself"],
      "reset_cannot_finish": ["The new session could not be proved", "Follow the message"],
      "reset_unsettled": ["An earlier reset is open", "`foreman reset-status`"],
      "reset_ended": ["This stow has had its reset", "Save a new stow"],
      "reset_busy": ["Another step is running", "Wait"],
      "startup_claim_pending": ["The deliverer is starting", "End the turn"],
      "startup_lost": ["No deliverer started", "`hcn doctor`, then a new stow"],
      "daemon_unavailable": [
        "No server holds the thread",
        "Launch with `hcom`; in mid-reset, quit and abandon",
      ],
      "daemon_socket_changed": [
        "The thread's server was restarted",
        "Quit the harness, then `foreman reset-abandon`",
      ],
      "unsupported_goal_protocol": [
        "The check of the harness's binary found a difference",
        "Follow the message, which names it",
      ],
      "permissions_restricted": [
        "The thread does not have policy `never` and full access",
        "Start it with those, if you mean to",
      ],
      "mark_too_low": [
        "A new context started past the mark of `--reset-at`",
        "Resume with a higher one",
      ],
      "goal_complete": ["The goal is complete", "`/goal clear`"],
    },
  },
  "Deliveries": {
    intro: "A reset's `error`. See [the routes out of a reset](foreman.md#recovery).",
    codes: {
      "handoff_failed": ["The agent wrote no handoff, or one that is too long", "Pass `--note`"],
      "reset_overtaken": [
        "Another turn, or Escape, came before the clear",
        "Run `hcom reset` again",
      ],
      "input_returned": [
        "The agent was in use, or takes nothing after Escape until its input box is empty",
        "Empty the box, and run `hcom reset` again",
      ],
      "deliverer_lost": ["The deliverer died", "Follow `foreman reset-status`"],
      "pane_not_idle": ["A turn, a draft or a dialog did not end", "Follow `foreman reset-status`"],
      "source_not_quiet": ["A turn on the old thread did not end", "Follow `foreman reset-status`"],
      "foreground_replaced": ["Another program is in the pane", "Follow `foreman reset-status`"],
      "binding_changed": ["The binding has moved", "Follow `foreman reset-status`"],
      "input_not_landed": ["A paste did not show", "Follow `foreman reset-status`"],
      "clear_not_confirmed": ["No new session followed the clear", "Follow `foreman reset-status`"],
      "input_not_accepted": [
        "The hook blocked the continuation; the pane shows why",
        "Follow `foreman reset-status`",
      ],
      "turn_not_started": [
        "It was admitted, but no turn was seen",
        "Follow `foreman reset-status`",
      ],
      "source_goal_changed": ["A goal was edited in mid-transfer", "Follow `foreman reset-status`"],
      "source_usage_changed": ["The goal's usage went down", "Follow `foreman reset-status`"],
      "target_goal_changed": [
        "The new thread has a goal of its own",
        "Follow `foreman reset-status`",
      ],
      "reconcile_refused": ["The records contradict that outcome", "Follow `foreman reset-status`"],
      "process_still_alive": [
        "The reset can still go on, so it is not abandoned",
        "Follow `foreman reset-status`",
      ],
    },
  },
  "The gate": {
    intro: "The hook can block with any code of a reset, and with these.",
    codes: {
      "invalid_native_payload": ["Stdin is not a prompt payload", "Check the harness's version"],
      "invalid_reset_receipt": [
        "The last line is no valid envelope",
        "Indent it, if you are quoting one",
      ],
      "foreign_state": ["The envelope names other state", "Use one `BATON_HOME`"],
      "old_native_session": ["The context was not cleared", "Clear, then paste"],
      "reset_claim_or_input_changed": [
        "A replay, or altered text",
        "Paste `resume_prompt` exactly",
      ],
      "native_hint_unacknowledged": [
        "The pane does not show the new session",
        "Check the terminal, and paste again",
      ],
      "incoming_native_permission_mode_unverified": [
        "The new thread asks for approvals",
        "Set its permissions, and paste again",
      ],
      "host_goal_target_changed": [
        "Not the thread that the clear opened",
        "Paste into that thread",
      ],
      "verifier_unavailable": ["The verifier failed or was slow", "`hcn doctor`"],
    },
  },
} as const satisfies Record<string, Group>;

type Heading = keyof typeof REASONS;

/** A code from the catalogue. */
export type Reason = { [Name in Heading]: keyof typeof REASONS[Name]["codes"] }[Heading];
