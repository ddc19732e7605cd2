import { twinTests } from "../twins/cases.ts";

twinTests("claude");
