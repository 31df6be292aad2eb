// The table of texts, which sorts, filters and follows the threshold without the server.

import { $, element, thousands } from "./page.js";

const PAGE = 10;
const CHARACTERS = 600;
const collator = new Intl.Collator(undefined, { numeric: true });
let rows = [];
let columns = [];
let order = { key: "probability", sign: -1 };
let first = 0;

// A row has its number, text, probability, flagged, excerpt, attacked and group.
export function showRows(newRows, titles) {
  rows = newRows;
  columns = Object.entries(titles).filter(([, title]) => title);
  if (!titles[order.key]) order = { key: "probability", sign: -1 };
  const heads = columns.map(([key, title]) => {
    const button = element("button", { type: "button", onclick: () => sortBy(key) }, title);
    return element("th", { scope: "col" }, button);
  });
  $("texts").tHead.replaceChildren(element("tr", {}, ...heads));
  turnTo(0);
}

function sortBy(key) {
  order = { key, sign: key === order.key ? -order.sign : key === "probability" ? -1 : 1 };
  turnTo(0);
}

function turnTo(start) {
  const [wanted, shown] = [$("search").value.trim().toLowerCase(), $("shown").value];
  const { key, sign } = order;
  const compare = ["number", "probability"].includes(key) ? (a, b) => a - b : collator.compare;
  const kept = rows
    .filter((row) => shown === "all" || row.flagged === (shown === "flagged"))
    .filter((row) => !wanted || `${row.text}\n${row.attacked}\n${row.group}`.toLowerCase().includes(wanted))
    .sort((a, b) => sign * compare(a[key], b[key]));
  if (start < 0 || (start && start >= kept.length)) return;
  first = start;
  const page = kept.slice(first, first + PAGE);
  $("texts").tBodies[0].replaceChildren(...page.map(line));
  columns.forEach(([name], at) => {
    const direction = sign > 0 ? "ascending" : "descending";
    $("texts").tHead.rows[0].cells[at].ariaSort = name === key ? direction : null;
  });
  $("position").textContent = kept.length
    ? `${thousands(first + 1)} to ${thousands(first + page.length)} of ${thousands(kept.length)}`
    : "No such texts";
  // Not `disabled`, which would take the keyboard's focus away.
  $("previous").ariaDisabled = first === 0;
  $("next").ariaDisabled = first + PAGE >= kept.length;
  $("previous").hidden = $("next").hidden = kept.length <= PAGE;
}

function line(row) {
  const shown = { ...row, text: quote(row), probability: row.probability.toFixed(2) };
  const cells = columns.map(([key, title]) => {
    const cell = element("td", { className: key }, shown[key]);
    cell.dataset.title = title;
    return cell;
  });
  return element("tr", {}, ...cells);
}

function quote({ text, flagged, excerpt }) {
  if (!flagged) return element("bdi", {}, text.length > CHARACTERS ? `${text.slice(0, CHARACTERS)} …` : text);
  const context = (words) => element("span", { className: "context" }, words);
  const parts = excerpt.parts.map(([words, title]) => (title ? element("mark", { title }, words) : words));
  return element("bdi", {}, context(excerpt.before), ...parts, context(excerpt.after));
}

$("search").oninput = $("shown").onchange = () => turnTo(0);
$("previous").onclick = () => turnTo(first - PAGE);
$("next").onclick = () => turnTo(first + PAGE);
