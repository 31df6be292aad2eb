// A scored corpus on the page: its threshold, figures, sample and downloads.

import { showSample, watchLabels } from "./labelling.js";
import { $, ask, askJson, element, offer } from "./page.js";
import { column } from "./source.js";
import { showRows } from "./table.js";

let run = null; // a corpus with its choice, verdicts, excerpts, thresholds and labels
let threshold = null; // null for the model's own
let counting = new AbortController();
let timer;

const groups = () => [...new Set([column("group"), column("second-group")])].filter(Boolean);
const cellsOf = (chosen) => chosen && { name: chosen.name, cells: chosen.cells };

function work() {
  const { choice, name, numbers, notes, verdicts } = run;
  return {
    ...{ choice, name, numbers, notes, verdicts, threshold },
    groups: groups().map(cellsOf),
    cluster: cellsOf(column("cluster")),
    gold: cellsOf(column("gold")),
    unique: run.unique,
    empty: $("empty").checked ? "zero" : "skip",
    labels: [...run.labels],
  };
}

export function showResult(newRun) {
  if (run?.key !== newRun.key) threshold = null;
  run = newRun;
  $("result").hidden = false;
  for (const figures of document.querySelectorAll(".figures")) figures.replaceChildren();
  showSample(run);
  update();
}

export function hideResult() {
  clearTimeout(timer);
  counting.abort();
  run = null;
  $("result").hidden = true;
}

export function update(delay = 0) {
  if (!run) return;
  const own = Object.entries(run.thresholds);
  const isOne = new Set(own.map(([, value]) => value)).size === 1;
  $("threshold").value = threshold ?? own[0][1];
  $("threshold-value").value =
    threshold ?? (isOne ? own[0][1] : own.map(([lang, value]) => `${offer.languages[lang]} ${value}`).join(", "));
  $("reset").ariaDisabled = threshold === null;

  const by = groups();
  const seen = new Set();
  const rows = run.verdicts.flatMap(({ row, lang, text, probability, prompt = "" }, at) => {
    const [sample, excerpt] = [`${prompt} ${text}`, run.excerpts[at]];
    if (probability === undefined || seen.has(sample)) return [];
    if (run.unique) seen.add(sample);
    const flagged = probability >= (threshold ?? run.thresholds[lang]);
    const group = by.map(({ cells }) => cells[row] ?? "").join(" | ");
    const attacked = flagged ? excerpt.attacked : "";
    return { number: run.numbers[row], text, probability, flagged, excerpt, attacked, group };
  });
  showRows(rows, {
    number: "Row",
    text: "Text",
    probability: "Probability",
    attacked: run.choice.detect === "prejudice" && "Attacks",
    group: by.length && "Group",
  });
  for (const button of $("downloads").children) {
    button.hidden = button.value.startsWith("groups") && !by.length;
  }
  recount(delay);
}

function recount(delay) {
  clearTimeout(timer);
  counting.abort();
  const { signal } = (counting = new AbortController());
  const figures = document.querySelectorAll(".figures");
  for (const part of figures) part.ariaBusy = true;
  timer = setTimeout(async () => {
    let answer = {};
    try {
      answer = await askJson("count", work(), signal);
    } catch (error) {
      answer.error = error.message;
    }
    if (signal.aborted) return;
    const top = $("labelling").getBoundingClientRect().top;
    $("count-error").textContent = answer.error ?? "";
    $("retry").hidden = !answer.error;
    // The server's templates have escaped all that is the user's.
    $("summary").innerHTML = answer.summary ?? "";
    $("details").innerHTML = answer.details ?? "";
    const { share, labels } = answer.corrected ?? {};
    $("corrected").textContent = share ? `Corrected share, from ${labels} labelled: ${share}` : (answer.error ?? "");
    for (const part of figures) part.ariaBusy = false;
    // The buttons must stay under the finger while the figures above them change.
    if ($("labelling").contains(document.activeElement)) {
      scrollBy(0, $("labelling").getBoundingClientRect().top - top);
    }
  }, delay);
}

async function draw() {
  const drawnFrom = run;
  $("draw-error").textContent = "";
  try {
    // Never fewer than before, since a larger draw holds every smaller one and so every label.
    const size = Math.max(Math.trunc($("size").value), run.labels.size);
    const drawn = await askJson("draw", { ...work(), groups: [], labels: [], size });
    for (const at of drawn) if (!drawnFrom.labels.has(at)) drawnFrom.labels.set(at, null);
    if (run !== drawnFrom) return;
    showSample(run);
    $("yes").focus();
    recount(0);
  } catch (error) {
    $("draw-error").textContent = error.message;
  }
}

async function download(file) {
  const name = `${run.name.replace(/\.\w+$/, "") || "bipol"}-${file}`;
  $("download-error").textContent = "";
  $("download-status").textContent = `Making ${name}…`;
  try {
    const content = await ask(file, { ...work(), columns: file.startsWith("rows") ? run.columns : [] });
    const href = URL.createObjectURL(content);
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    $("download-error").textContent = error.message;
  }
  $("download-status").textContent = "";
}

$("threshold").min = offer.lowestThreshold;
$("threshold").oninput = () => {
  threshold = $("threshold").valueAsNumber;
  update(150);
};
$("reset").onclick = () => {
  threshold = null;
  update();
};
$("retry").onclick = () => update();
$("draw").onclick = draw;
for (const button of $("downloads").children) button.onclick = () => download(button.value);
watchLabels(() => recount(700));
