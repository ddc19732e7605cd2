/** The flags that choose Pi's provider, model and thinking level. */
import { flag } from "../dialect.ts";

interface ModelSettings {
  provider?: string | null;
  model?: string | null;
  effort?: string | null;
}

export function modelFlags({ provider, model, effort }: ModelSettings): string[] {
  return [
    ...flag("--provider", provider),
    ...flag("--model", model),
    ...flag("--thinking", effort),
  ];
}

/** The flags whose values a session records. On a resume, its values replace those of the launch. */
export const RECORDED = "--provider --model --thinking";
