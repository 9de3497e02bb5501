// The agency chart is fetched apart from the page, so that scoring never holds up a message.

const page = document.getElementById("page");
let drawn = null;
let messages = page.querySelectorAll(".talk-turn").length;

async function drawChart() {
  const url = document.getElementById("agency")?.dataset.chart;
  if (url === drawn) return;
  drawn = url;
  if (!url) return;
  const response = await fetch(url).catch(() => null);
  const html = response?.ok ? await response.text() : '<p class="muted">The messages can’t be scored just now.</p>';
  if (url === drawn) document.getElementById("agency-chart").innerHTML = html;
}

function followMessages() {
  const before = messages;
  messages = page.querySelectorAll(".talk-turn").length;
  if (messages > before) document.activeElement.closest("#say")?.scrollIntoView({ block: "nearest" });
}

page.addEventListener("updated", drawChart);
page.addEventListener("updated", followMessages);
drawChart();
if (!location.hash && messages) document.getElementById("say")?.scrollIntoView({ block: "nearest" });
