import { campaign } from "./campaign.ts";

campaign("herdr");
