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
// A link may name a card, which is shown from its top, where its findings are.
const linked = document.getElementById(location.hash.slice(1));
(linked ?? document.querySelector(".conversation [data-waiting]"))?.scrollIntoView({ block: linked ? "start" : "nearest" });
