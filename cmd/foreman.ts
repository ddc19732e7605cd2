/** `foreman`. Run with `-P=foreman`. */
import { foreman } from "../lib/cli/foreman/entry.ts";
import { main } from "../lib/cli/main.ts";

await main(foreman);
