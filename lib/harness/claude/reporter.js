// Runs inside Claude Code, as a module of the launch's plugin, and writes how things stand to
// REPORT_FILE. It passes every event on unchanged, and never keeps one waiting.

const STATES = { busy: "working", idle: "idle", waiting: "waiting" };
const OUTCOMES = { aborted: "interrupted", error: "failed" };

/** The state that Claude has no getter for, as gathered from its events. */
const heard = { effort: LAUNCH_EFFORT };
let writing = Promise.resolve();
let isQueued = false;

/**
 * Whether a rule or a folder is lost when Claude exits. That includes those given as flags, which is
 * how a resume restores them.
 */
function endsWithProcess({ source }) {
  return source === "session" || source === "cli" || source === "cliArg";
}

async function write($) {
  // Every background session that this UI starts loads the plugin too, and has a file of its own.
  const job = (await $.env.get("CLAUDE_JOB_DIR"))?.split("/").at(-1);
  if (!job && await $.env.get("CLAUDE_CODE_SESSION_KIND") === "bg") return;
  const info = await $.session.info();
  const { status, waitingFor } = heard.state ?? info.state ?? {};
  const granted = (await $.state.get({ plugin: "engine", key: "rules" })).value;
  const report = {
    session: { id: await $.session.id(), location: info.transcriptPath },
    folder: await $.session.root(),
    settings: {
      ...await choices($),
      effort: heard.effort,
      permissions: (await $.state.get({ plugin: "engine", key: "mode" })).value,
      folders: granted?.directories.filter(endsWithProcess).map(({ path }) => path),
      rules: granted?.rules.filter(endsWithProcess),
    },
    activity: {
      state: STATES[status],
      waitingFor: waitingFor === "permission prompt" && heard.tool || waitingFor,
    },
    context: (await $.session.usage()).context,
    turn: heard.turn,
  };
  await $.fs.write(job ? `${REPORT_FILE}.${job}` : REPORT_FILE, JSON.stringify(report));
}

/**
 * The model and the thinking switch, from Claude's config rows. The model's row keeps an alias such
 * as `opusplan`, and ignores the model that a skill has for one turn.
 */
async function choices($) {
  const rows = heard.rows ??= await $.config.list();
  const valueOf = (name) => rows.find(({ key }) => key === name)?.value;
  const model = String(valueOf("model") ?? "");
  return { model: /^(Default|$)/.test(model) ? "default" : model, thinks: valueOf("thinking") };
}

/** Events that come while a report is queued share it. */
function report($) {
  if (isQueued) return;
  isQueued = true;
  writing = writing.then(() => {
    isQueued = false;
    return write($);
  }).catch(() => {});
}

async function reportAfter($, event, next) {
  const result = await next(event);
  heard.rows = undefined;
  report($);
  return result;
}

/** Claude has no getter for the effort, so it is read from what `/effort` and `/model` print. */
function noteEffort(printed) {
  const [, set, withModel] =
    /Set effort level to (\w+)|Set model to .* with \W*(\w+)\W* effort/.exec(printed) ?? [];
  if (set ?? withModel) heard.effort = set ?? withModel;
  else if (printed.includes("Effort level set to auto")) heard.effort = null;
}

export function register(on) {
  on("session.start", ($, event, next) => reportAfter($, event, next));
  on("classic.SessionStart", ($, event, next) => reportAfter($, event, next));
  on("classic.PostModelSwitch", ($, event, next) => reportAfter($, event, next));
  on("command.run", ($, event, next) => reportAfter($, event, next));
  on(
    "state.set",
    { plugin: "engine", key: "mode" },
    ($, event, next) => reportAfter($, event, next),
  );
  on(
    "state.set",
    { plugin: "engine", key: "rules" },
    ($, event, next) => reportAfter($, event, next),
  );
  on("session.measure", ($, event, next) => {
    report($);
    return next(event);
  });
  on("session.state", ($, event, next) => {
    // A picker that has just closed may have changed the model, with no event of its own.
    if (heard.state?.status === "waiting") heard.rows = undefined;
    heard.state = { status: event.status, waitingFor: event.waitingFor };
    report($);
    return next(event);
  });
  on("classic.PermissionRequest", ($, event, next) => {
    heard.tool = event.tool_name;
    heard.hasAsked ||= !event.agent_id;
    report($);
    return next(event);
  });
  on("session.append", { door: "command" }, ($, event, next) => {
    const text = JSON.stringify(event.message);
    if (!event.agentId && text.includes("<local-command-stdout>")) noteEffort(text);
    report($);
    return next(event);
  });
  on("skill.prompt", (_$, event, next) => {
    heard.usedSkill = true;
    return next(event);
  });
  on("classic.Stop", ($, event, next) => {
    heard.hasAsked = false;
    // A picker can change the effort without printing it. A skill's effort lasts for its turn alone.
    if (!heard.usedSkill && event.effort?.level) heard.effort = event.effort.level;
    report($);
    return next(event);
  });
  on("turn.complete", ($, event, next) => {
    if (!event.agentId) {
      // A turn that the person ends at an approval is reported as answered, but has no Stop event.
      const outcome = OUTCOMES[event.reason] ?? (heard.hasAsked ? "interrupted" : "completed");
      heard.turn = { id: event.turnId, outcome };
      heard.usedSkill = heard.hasAsked = false;
      heard.rows = undefined;
      report($);
    }
    return next(event);
  });
}
