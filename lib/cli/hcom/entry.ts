/** hcom's commands. Each is loaded only when it runs. */
import { HARNESS_NAMES } from "../../harness/registry.ts";
import type { Entry, Handler } from "../main.ts";
import { HCOM } from "./program.ts";

const launches = HARNESS_NAMES.map((harness): [string, Handler] => [
  harness,
  async (_, raw) => (await import("./launch.ts")).launch(harness, raw),
]);

export const hcom: Entry = {
  program: HCOM,
  handlers: {
    ...Object.fromEntries(launches),
    resume: async (args) => (await import("./launch.ts")).resume(args),
    fork: async (args) => (await import("./launch.ts")).fork(args),
    attend: async (args) => (await import("./launch.ts")).attendWindow(args),
    report: async (args) => (await import("./report.ts")).report(args),
    ask: async (args) => (await import("./ask.ts")).ask(args),
    approvals: async (args) => (await import("./approvals.ts")).approvals(args),
    approve: async (args) => (await import("./approvals.ts")).answer(args),
    start: async (args) => (await import("./start.ts")).start(args),
    stop: async (args) => (await import("./stop.ts")).stop(args),
    list: async (args) => (await import("./list.ts")).list(args),
    events: async (args) => (await import("./events.ts")).events(args),
  },
};
