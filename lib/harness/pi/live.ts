/** Follows a Pi UI through the launch's extension, which reports all that there is. */
import { reports } from "../follow_reports.ts";
import type { Live } from "../live.ts";

export const live: Live = {
  async *changes(run) {
    for await (const report of reports(run)) if (report) yield report;
  },
};
