import { twinTests } from "./cases.ts";

twinTests("codex");
