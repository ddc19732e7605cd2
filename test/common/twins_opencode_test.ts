import { twinTests } from "../twins/cases.ts";

twinTests("opencode");
