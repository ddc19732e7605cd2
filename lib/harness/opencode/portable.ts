import type { Portable } from "../portable.ts";

/** A `DENY` variable has the server plugin save that denial with the session. */
export const portable: Portable = {
  agent: { native: (name) => ({ args: [`--agent=${name}`] }) },
  autonomy: { native: (isOn) => ({ args: isOn ? ["--auto"] : [] }) },
  write: { native: () => ({ env: { BATON_OPENCODE_DENY_EDIT: "1" } }) },
  shell: { native: () => ({ env: { BATON_OPENCODE_DENY_BASH: "1" } }) },
  // OpenCode keeps no memory.
  memory: {},
};
