/** `hcn run`, `hcn session` and `hcn inspect --runtime`. Run with `-P=run`. */
import { hcn } from "../lib/cli/hcn/entry.ts";
import { main } from "../lib/cli/main.ts";

await main(hcn("run", "session", "inspect"));
