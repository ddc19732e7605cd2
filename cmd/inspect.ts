/** `hcn inspect`, `sessions`, `transcript` and `ls`. Run with `-P=inspect`. */
import { hcn } from "../lib/cli/hcn/entry.ts";
import { main } from "../lib/cli/main.ts";

await main(hcn("inspect", "sessions", "transcript", "ls"));
