import "./commands.js";
import "./home.js";
import "./override.js";
import "./reorder.js";
import { restoreDrafts } from "./drafts.js";
import { follow } from "./live.js";
import { localiseTimes } from "./times.js";

localiseTimes(document);
restoreDrafts();
follow();
document.querySelector(".conversation [data-waiting]")?.scrollIntoView({ block: "nearest" });
