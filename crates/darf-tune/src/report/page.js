"use strict";
// All text from the data is untrusted. It reaches the page only through `element`, as text.

const PAGE = 100;
const BARS = 60;
const VERDICTS = ["allow", "ask", "deny"];
const HOUR = 3600e3;
const STEPS = [["minute", HOUR / 60], ["10 minutes", HOUR / 6], ["hour", HOUR], ["6 hours", 6 * HOUR],
  ["day", 24 * HOUR], ["week", 168 * HOUR], ["30 days", 720 * HOUR], ["year", 8766 * HOUR]];
const [SESSION, PROJECT, TOOL, SUBJECT, CAUSE, REASON, DRIFT] = [0, 1, 2, 3, 4, 5, 6];

const byId = (id) => document.getElementById(id);
const { calls, notices, texts, observed } = JSON.parse(byId("data").textContent);
const number = (count) => count.toLocaleString();
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "short", timeStyle: "short" });
const when = (time) => (time > 0 && time < 8e15 ? moment.format(time) : "unknown");

// Control characters, and those that reorder a line, are shown as escapes.
const inert = (text) => text.replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
  (c) => `\\u{${c.charCodeAt(0).toString(16)}}`);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.map((child) => (typeof child === "string" ? inert(child) : child)));
  return made;
}

function bar(verdict, side, share) {
  const made = element("i", `bar-${verdict}`);
  made.style[side] = `${100 * share}%`;
  return made;
}

function showTotals() {
  const count = (wanted) => calls.filter(([, verdict]) => verdict === wanted).length;
  const totals = [["Calls", calls.length, ""], ["Prompts saved", calls.filter(([, , saved]) => saved).length, "allow"],
    ["Asked", count("ask"), "ask"], ["Stopped", count("deny"), "deny"]];
  byId("totals").append(...totals.map(([name, total, colour]) =>
    element("div", "", element("dt", "", name), element("dd", colour, number(total)))));
  const sessions = new Set(calls.map(([, , , fields]) => fields[SESSION])).size;
  byId("period").textContent = (calls.length === 0 ? "No calls." :
    `${when(calls[0][0])} to ${when(calls.at(-1)[0])}, ${number(sessions)} session${sessions === 1 ? "" : "s"}.`) +
    (observed ? " Includes verdicts that were only observed or replayed, not enforced." : "");
}

function showChart() {
  const dated = calls.filter(([time]) => time > 0);
  if (dated.length === 0) return;
  const [first, last] = [dated[0][0], dated.at(-1)[0]];
  const [name, step] = STEPS.find(([, size]) => (last - first) / size < BARS) ?? ["period", (last - first) / BARS];
  const start = first - ((first - new Date(first).getTimezoneOffset() * 60e3) % Math.min(step, 24 * HOUR) || 0);
  const bins = Array.from({ length: Math.max(12, Math.floor((last - start) / step) + 1) }, () => ({ allow: 0, ask: 0, deny: 0 }));
  for (const [time, verdict] of dated) bins[Math.floor((time - start) / step)][verdict] += 1;
  const most = Math.max(...bins.map((bin) => bin.allow + bin.ask + bin.deny));
  byId("chart").append(...bins.map((bin, index) => {
    const column = element("div", "", ...VERDICTS.map((verdict) => bar(verdict, "height", bin[verdict] / most)));
    column.title = `${when(start + index * step)}: ${VERDICTS.map((verdict) => `${bin[verdict]} ${verdict}`).join(", ")}`;
    return column;
  }));
  byId("scale").append(...VERDICTS.map((verdict) => element("span", "", element("i", `bar-${verdict}`), verdict)),
    " ", element("span", "", `One bar per ${name}, up to ${number(most)} calls`));
  byId("axis").append(element("span", "", when(start)), element("span", "", when(start + bins.length * step)));
}

function showBlocks() {
  const counts = new Map();
  for (const [, verdict, , fields] of calls) {
    if (verdict === "deny") counts.set(fields[CAUSE], (counts.get(fields[CAUSE]) ?? 0) + 1);
  }
  const ranked = [...counts].sort((a, b) => b[1] - a[1]).slice(0, PAGE);
  byId("blocks").append(...ranked.map(([cause, count]) => {
    const button = element("button", "", texts[cause], bar("deny", "width", count / ranked[0][1]), element("b", "", number(count)));
    button.addEventListener("click", () => {
      [byId("search").value, byId("verdict").value] = [texts[cause], "deny"];
      search();
      byId("search").scrollIntoView();
    });
    return element("li", "", button);
  }));
  if (ranked.length === 0) byId("blocks").append(element("li", "quiet", "Nothing was stopped."));
}

function showNotices() {
  const latest = notices.slice(-10 * PAGE).reverse();
  byId("notices").append(...latest.map(([time, session, text]) =>
    element("li", "", element("div", "quiet", `${when(time)}, session ${session.slice(0, 8)}`), text)));
  const rest = notices.length === 0 ? "None were stated." : `And ${number(notices.length - latest.length)} earlier ones.`;
  if (notices.length === 0 || notices.length > latest.length) byId("notices").append(element("li", "quiet", rest));
}

function row([time, verdict, , fields]) {
  const text = (field) => texts[fields[field]];
  const title = text(TOOL) === "Bash" ? text(SUBJECT) : `${text(TOOL)} ${text(SUBJECT)}`;
  const drift = text(DRIFT) && ` The verdict may have been another at the time: ${text(DRIFT)}.`;
  const details = element("details", "", element("summary", "", title), element("p", "", text(REASON) + drift),
    element("p", "quiet", `${text(PROJECT)}, session ${text(SESSION)}`));
  return element("tr", "", element("td", "quiet", when(time)), element("td", verdict, verdict),
    element("td", "", text(CAUSE)), element("td", "", details));
}

// Only the rows in view are built, and each distinct text is searched once.
let found = [];
let lowered;

function search() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length > 0) lowered ??= texts.map((text) => text.toLowerCase());
  const hits = words.map((word) => lowered.map((text) => text.includes(word)));
  const wanted = byId("verdict").value;
  found = calls.filter(([, verdict, , fields]) =>
    (!wanted || verdict === wanted) && hits.every((hit) => fields.some((field) => hit[field]))).reverse();
  byId("calls").replaceChildren();
  showMore();
}

function showMore() {
  const table = byId("calls");
  table.append(...found.slice(table.rows.length, table.rows.length + PAGE).map(row));
  byId("found").textContent = `Showing ${number(table.rows.length)} of ${number(found.length)}, latest first`;
  byId("more").hidden = table.rows.length === found.length;
}

byId("search").addEventListener("input", search);
byId("verdict").addEventListener("change", search);
byId("more").addEventListener("click", showMore);
showTotals();
showChart();
showBlocks();
showNotices();
search();
