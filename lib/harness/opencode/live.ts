/** Follows an OpenCode UI through the launch's plugin, which reports all that there is. */
import { readObject } from "../../system/files.ts";
import { asList, asObject, asText, type JsonObject } from "../../system/json.ts";
import { inputFields } from "../acp/requests.ts";
import { choice, field } from "../details.ts";
import { reports } from "../follow_reports.ts";
import type { Live, UiRequest } from "../live.ts";
import { shownOnly } from "../report.ts";

/** A question has no `permission`, and only its dialog can answer it. */
function requestOf(
  { id, permission, patterns, always, metadata }: JsonObject,
  cwd?: string,
): UiRequest {
  if (permission === undefined) return shownOnly({ id, details: "Tool: question" });
  const covered = asList(always).join(", ");
  return {
    id: String(id),
    category: permission === "bash"
      ? "command"
      : permission === "edit"
      ? "file-change"
      : "permissions",
    details: [
      ...field("Permission", `${asText(permission)} ${asList(patterns).join(", ")}`),
      ...inputFields(metadata),
      ...field("Folder", cwd),
      ...field("For this session", covered && `allow ${covered}`),
    ].join("\n"),
    choices: [
      choice("once", { reply: "once" }),
      ...covered ? [choice("session", { reply: "always" })] : [],
      choice("deny", { reply: "reject" }),
    ],
  };
}

export const live: Live = {
  async *changes(run) {
    for await (const report of reports(run)) {
      if (!report) continue;
      const open = report.activity?.state === "waiting" ? readObject(run.reportFile)?.open : [];
      yield {
        ...report,
        requests: asList(open).map((request) => requestOf(asObject(request), report.folder)),
      };
    }
  },
};
