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
