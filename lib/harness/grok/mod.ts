/**
 * Grok's entry in the registry. It can be a foreman, but Baton neither launches it nor reads its
 * sessions.
 */
import { type Harness, named, parts } from "../harness.ts";

export const grok: Harness = {
  name: "grok",
  title: "Grok",
  npmPackage: "@xai-official/grok",
  testedVersion: "1.0.41",
  abilities: [],
  isProcess: named("grok"),
  variables: { session: "GROK_SESSION_ID" },
  harmless: { words: "", flags: "" },
  ...parts(import.meta, "hooks", "pane"),
};
