// The visitor's texts: pasted, or a file with its columns.

import { $, askJson, element, fill, offer, thousands } from "./page.js";

const PREVIEWED = 4;
const SPEAKERS = 50;
let file = null; // also while it is being read, or after it was refused
let table = null;
let reading = new AbortController();

export const column = (id) => (table && $(id).value ? table.columns[$(id).value] : null);
const asTexts = (chosen) => (chosen?.cells ?? []).map((cell) => String(cell ?? ""));

export function offerRoles() {
  const messages = (column("text-column")?.chats ?? []).flat();
  const roles = [...new Set(messages.map(({ role }) => role.toLowerCase()))].slice(0, SPEAKERS);
  fill($("role"), [["", "everyone's"], ...roles.map((role) => [role, role])]);
  $("role-field").hidden = !roles.length;
}

export function corpus() {
  if (file && !table) throw new Error("No file has been read. Choose another, or remove it.");
  if (table) {
    const { name, numbers, notes } = table;
    const [texts, role] = [asTexts(column("text-column")), $("role").value || null];
    const chats = role && column("text-column").chats;
    const prompts = column("prompt")?.chats ?? asTexts(column("prompt"));
    const columns = table.columns.filter((each) => each.own);
    return { name, texts, role, chats, prompts, numbers, columns, notes };
  }
  const texts = $("pasted").value.toWellFormed().replace(/\n+$/, "").split("\n");
  const numbers = texts.map((_, at) => at + 1);
  return { name: "", texts, prompts: [], numbers, columns: [{ name: "text", cells: texts }], notes: [] };
}

export function watchFile(onChange) {
  async function read(chosen, options = {}) {
    reading.abort();
    const { signal } = (reading = new AbortController());
    [file, table] = [chosen, null];
    $("file-error").textContent = "";
    show(file ? `Reading ${file.name}…` : "");
    onChange();
    if (!file) return;
    try {
      if (file.size > offer.fileBytes) throw new Error(offer.fileTooLarge);
      const query = new URLSearchParams({ name: file.name, ...options });
      table = await askJson(`read?${query}`, file, signal);
      show(`Read ${thousands(table.numbers.length)} rows from ${file.name}.`);
    } catch (error) {
      if (signal.aborted) return;
      show("");
      $("file-error").textContent = error.message;
      $("file").value = ""; // so that the mended file can be chosen again
    }
    onChange();
  }

  $("file").accept = offer.suffixes.join(",");
  $("file-hint").textContent =
    `CSV, Excel, JSON Lines, JSON, Parquet or plain text, up to ${offer.fileBytes / 1e6} MB.`;
  $("file").onchange = () => {
    $("lines").checked = false;
    $("sheet").replaceChildren();
    if ($("file").files.length) read($("file").files[0]);
  };
  $("sheet").onchange = () => read(file, { sheet: $("sheet").value });
  $("lines").onchange = () => read(file, $("lines").checked ? { lines: 1 } : {});
  $("remove-file").onclick = () => {
    $("file").value = "";
    $("sheet").replaceChildren();
    $("lines").checked = false;
    read(null);
    $("pasted").focus();
  };
}

function show(status) {
  $("file-status").textContent = status;
  $("pasting").hidden = Boolean(file);
  $("remove-file").hidden = !file;
  $("columns").hidden = $("more-columns").hidden = !table;
  $("lines-field").hidden = !(table?.mayLackHeader || $("lines").checked);
  if (table) {
    fill($("sheet"), table.sheets.map((name) => [name, name]));
    $("sheet").value = table.sheet;
    const names = table.columns.map(({ name }, at) => [at, name || `(column ${at + 1})`]);
    fill($("text-column"), names);
    $("text-column").value = table.text;
    for (const select of document.querySelectorAll(".column")) fill(select, [["", "none"], ...names]);
    preview(names.map(([, name]) => name));
  }
  offerRoles();
  $("sheet-field").hidden = $("sheet").length < 2;
}

function preview(names) {
  const line = (tag, cells) =>
    element("tr", {}, ...cells.map((cell) => element(tag, {}, String(cell ?? "").slice(0, 80))));
  const rows = table.numbers
    .slice(0, PREVIEWED)
    .map((number, at) => line("td", [number, ...table.columns.map(({ cells }) => cells[at])]));
  $("preview").replaceChildren(line("th", ["Row", ...names]), ...rows);
}
