import { twinTests } from "./cases.ts";

twinTests("opencode");
