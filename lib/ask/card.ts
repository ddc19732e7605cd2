/** An approval request as a person sees it. Pure. Long lines wrap; nothing is cut. */
import type { ApprovalRequest } from "../harness/events.ts";

const ASKS = {
  command: "run a command",
  "file-change": "change files",
  permissions: "have more permissions",
};
const DIFF_COLOURS: Record<string, number> = { "+": 32, "-": 31, "@": 36 };

export function card(
  name: string,
  { category, details }: ApprovalRequest,
  colour: boolean,
): string {
  const paint = (code: number | undefined, text: string): string =>
    colour && code ? `\x1b[${code}m${text}\x1b[0m` : text;
  const body = details.split("\n").map((line) => paint(DIFF_COLOURS[line[0]], line));
  return [paint(1, `${name} asks to ${ASKS[category]}`), ...body].join("\n");
}

export function numbered({ choices }: ApprovalRequest): string {
  return choices.map(({ label }, at) => `  ${at + 1}. ${label}`).join("\n");
}

export function howToAnswer({ requestId, choices }: ApprovalRequest): string {
  return `hcom approve ${requestId} ${choices.map(({ id }) => id).join("|")}`;
}
