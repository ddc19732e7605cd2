/** `hcn run`, `session`, `check`, and `inspect --runtime` or `--context`. Run with `-P=run`. */
import { hcn } from "../lib/cli/hcn/entry.ts";
import { main } from "../lib/cli/main.ts";

await main(hcn("run", "session", "inspect", "check"));
