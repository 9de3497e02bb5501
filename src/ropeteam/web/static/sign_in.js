// Signing in on the page that a link led to. A chat app's own browser has no address bar, and its own cookies.

import { clearRemarks, remark } from "./notices.js";

const form = document.getElementById("sign-in");

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  clearRemarks(form);
  const token = form.querySelector("input").value.trim().split("/").pop();
  const response = await fetch(`/enter/${encodeURIComponent(token)}`, { redirect: "manual" }).catch(() => null);
  if (response?.type === "opaqueredirect") {
    history.scrollRestoration = "manual"; // Or the page would stay at its top, and not go to the card.
    location.reload();
  } else if (response) remark(form, "That link opens nothing here. It may have expired or been revoked.", "error");
  else remark(form, "The server didn’t answer. Try again.", "error");
});
