import { campaign } from "./launched_campaign.ts";

campaign("opencode");
