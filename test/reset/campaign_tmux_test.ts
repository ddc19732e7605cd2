import { campaign } from "./campaign.ts";

campaign("tmux");
