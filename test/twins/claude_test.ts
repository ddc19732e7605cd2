import { twinTests } from "./cases.ts";

twinTests("claude");
