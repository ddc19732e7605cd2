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

/** What the session itself records, and so takes the place of the launch's own flags. */
export const RECORDED = "--provider --model --thinking";
