/** `--questions`: what the model is told about being unsure, and how its question is found. Pure. */
import type { Question, QuestionMode } from "../harness/events.ts";
import { isTextList, parseObject } from "../system/json.ts";

const UNWATCHED = "Nobody is watching this turn, so nobody can reply in the middle of it.";

const INSTRUCTIONS: Record<QuestionMode, string | undefined> = {
  none: undefined,
  assume: `${UNWATCHED} Where the task leaves a choice open, take the most reasonable option, ` +
    "go on, and say in your answer what you assumed.",
  ask: `${UNWATCHED} If you cannot go on without a decision that is not yours to make, end your ` +
    "answer with a fenced block tagged hcn-question, and stop. It holds one JSON object: " +
    '{"question": "...", "options": ["...", "..."], "recommended": "..."}. ' +
    "`recommended` is optional. The decision will come as the next message.",
};

export function withInstructions(mode: QuestionMode, prompt: string): string {
  return INSTRUCTIONS[mode] ? `${INSTRUCTIONS[mode]}\n\n${prompt}` : prompt;
}

export function answerTo({ question }: Question, answer: string): string {
  return `You asked: ${question}\n\nThe answer: ${answer}`;
}

/** The lines of the last `hcn-question` block. A block quoted inside another does not count. */
function lastBlock(text: string): string[] | undefined {
  let open: { fence: string; lines: string[] } | undefined;
  let last: string[] | undefined;
  for (const line of text.split("\n")) {
    const [, fence, tag] = /^(`{3,}|~{3,})([^`]*)$/.exec(line.trim()) ?? [];
    if (open && fence?.startsWith(open.fence) && tag === "") open = undefined;
    else if (open) open.lines.push(line);
    else if (fence) {
      open = { fence, lines: [] };
      if (tag.trim().toLowerCase() === "hcn-question") last = open.lines;
    }
  }
  return last;
}

/** The question in a turn's last message, if it has one. */
export function questionIn(text: string): Question | "malformed" | undefined {
  const block = lastBlock(text);
  if (!block) return undefined;
  const { question, options, recommended } = parseObject(block.join("\n")) ?? {};
  if (typeof question !== "string" || question.trim() === "") return "malformed";
  if (!isTextList(options) || options.length === 0) return "malformed";
  return {
    kind: "question",
    question,
    options,
    ...(typeof recommended === "string" && { recommended }),
  };
}
