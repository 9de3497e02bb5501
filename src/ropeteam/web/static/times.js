// The server doesn't know the reader's time zone or language.

const STYLES = {
  clock: { timeStyle: "short" },
  exact: { month: "short", day: "numeric", hour: "numeric", minute: "2-digit", second: "2-digit" },
  day: { dateStyle: "medium", timeStyle: "short" },
};
const formats = Object.fromEntries(
  Object.entries(STYLES).map(([name, style]) => [name, new Intl.DateTimeFormat(undefined, style)]),
);

export function localiseTimes(root) {
  const today = new Date().toDateString();
  for (const time of root.querySelectorAll("time")) {
    const date = new Date(time.dateTime);
    const needsItsDay = time.dataset.style === "clock" && date.toDateString() !== today;
    time.textContent = formats[needsItsDay ? "day" : time.dataset.style].format(date);
  }
}
