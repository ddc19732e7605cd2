import { twinTests } from "./cases.ts";

twinTests("pi");
