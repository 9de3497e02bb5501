// Keeping the page current. Each update holds the whole state, so a lost connection loses nothing.

import { restoreDrafts } from "./drafts.js";
import { merge } from "./merge.js";
import { announce } from "./notices.js";
import { localiseTimes } from "./times.js";

const RETRY_MILLISECONDS = 2000;
const page = document.getElementById("page");
const connection = document.getElementById("connection");
let source = null;

export function follow(url = page.dataset.live) {
  unfollow();
  // Browsers allow a host six connections, so tabs out of sight give theirs up.
  if (!url || document.hidden) return;
  source = new EventSource(url);
  source.addEventListener("open", () => (connection.hidden = true));
  source.addEventListener("page", showPage);
  source.addEventListener("activity", show);
  source.addEventListener("closed", () => location.reload());
  source.addEventListener("error", recover);
}

export function unfollow() {
  source?.close();
  source = null;
}

async function recover() {
  connection.hidden = false;
  if (source.readyState !== EventSource.CLOSED) return;
  const response = await fetch(location.href).catch(() => null);
  if ([401, 403, 404].includes(response?.status)) location.reload();
  else setTimeout(() => follow(), RETRY_MILLISECONDS);
}

function show(event) {
  const template = document.createElement("template");
  template.innerHTML = JSON.parse(event.data);
  localiseTimes(template.content);
  const fresh = template.content.firstElementChild;
  const followsTheEnd = isAtTheEnd();
  merge(document.getElementById(fresh.id), fresh);
  if (followsTheEnd) document.getElementById("conversation").lastElementChild.scrollIntoView({ block: "nearest" });
}

/** Whether the conversation's end is in sight, with nobody busy in a form or the plan. */
function isAtTheEnd() {
  const bottom = document.getElementById("conversation")?.getBoundingClientRect().bottom;
  return bottom > innerHeight / 3 && bottom <= innerHeight + 1 && !document.activeElement.closest("form, #plan");
}

function showPage(event) {
  const waitedBefore = new Set(page.querySelectorAll("[data-waiting]"));
  const focused = document.activeElement;
  const plan = focused.closest("#plan");
  show(event);
  document.title = page.dataset.title;
  restoreDrafts();
  const conversation = document.getElementById("conversation");
  const waiting = [...page.querySelectorAll("[data-waiting]")];
  const news = waiting.find((card) => !waitedBefore.has(card));
  if (news) announce(news.dataset.waiting);
  // Focus goes to a card and never to its buttons, so a key meant for the last card can't decide this one.
  const isLost = !focused.isConnected && document.activeElement === document.body;
  if (isLost && plan?.querySelector("#adding")) plan.focus({ preventScroll: true });
  else if ((isLost && waiting.length) || (news && focused === conversation)) (news ?? waiting[0]).focus();
  else if (isLost) (conversation ?? page).focus({ preventScroll: true });
  page.dispatchEvent(new Event("updated"));
}

document.addEventListener("visibilitychange", () => follow());
addEventListener("pagehide", unfollow);
addEventListener("pageshow", (event) => event.persisted && follow());
