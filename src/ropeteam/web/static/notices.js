// Messages that belong to no part of the page.

export function announce(text) {
  document.getElementById("announcer").textContent = text;
}

/** Show a message until it is dismissed. `keptText` is something that the person typed. */
export function notify(message, keptText = null) {
  const notice = document.getElementById("notice").content.firstElementChild.cloneNode(true);
  const box = notice.querySelector("textarea");
  notice.querySelector("p").textContent = message;
  notice.querySelector("button").addEventListener("click", () => notice.remove());
  if (keptText === null) box.remove();
  else box.value = keptText;
  document.getElementById("notices").append(notice);
  return box;
}

export function clearNotices() {
  for (const notice of document.querySelectorAll(".notice:not(:has(textarea))")) notice.remove();
}

/** Say something inside a form. Updates leave it there. */
export function remark(form, text, tone) {
  const line = Object.assign(document.createElement("p"), { className: `remark ${tone}`, textContent: text });
  line.role = tone === "error" ? "alert" : "status";
  line.dataset.local = "";
  form.append(line);
}

export function clearRemarks(form) {
  for (const line of form.querySelectorAll(".remark")) line.remove();
}
