/** The subcommands that the original hcom's hooks run. They stay in settings after it is gone. */
import { listed } from "../options.ts";

/**
 * The subcommands of Claude's hooks have no prefix, take no argument and get their payload on
 * stdin.
 */
const BARE = `sessionstart sessionend userpromptsubmit pre post post-failure poll notify
  permission-request permission-denied stop-failure subagent-start subagent-stop`;

const COMMON = "sessionstart userpromptsubmit pretooluse posttooluse";

/** The events of every other tool, whose subcommands are named `TOOL-EVENT`. */
const EVENTS: Record<string, string> = {
  codex: `${COMMON} permissionrequest stop interrupt notify`,
  gemini: "sessionstart sessionend beforeagent afteragent beforetool aftertool notification",
  pi: "start status read beforetool stop",
  omp: "start status read beforetool stop",
  opencode: "start status read stop",
  grok: `${COMMON} stop stopfailure stopcancelled sessionend`,
  cursor: "sessionstart sessionend beforesubmitprompt pretooluse posttooluse stop",
  kimi: `${COMMON} permissionrequest permissionresult stop sessionend subagentstart subagentstop
    notification`,
  qoder: `${COMMON} posttoolusefailure permissionrequest notification stop sessionend`,
  copilot: `${COMMON} posttoolusefailure permissionrequest erroroccurred notification agentstop
    subagentstart subagentstop sessionend`,
};

const PREFIXED = Object.entries(EVENTS).flatMap(([tool, events]) =>
  events.split(/\s+/).map((event) => `${tool}-${event}`)
);

/** Whether these arguments of `hcom` are those of one of the original's hooks. */
export function isHookCall([name, ...more]: readonly string[]): boolean {
  return PREFIXED.includes(name) || (more.length === 0 && listed(BARE, name));
}

/** Whether a hook's shell text makes such a call: by name, or through `$HCOM` or a copy of it. */
export function makesHookCall(command: string): boolean {
  const calls = command.matchAll(/(?:(?<![\w-])hcom|\$cmd|\$\{?HCOM\b\S*?)["']? +(?=([a-z-]+))/g);
  return /hcom/i.test(command) && [...calls].some(([, name]) => isHookCall([name]));
}
