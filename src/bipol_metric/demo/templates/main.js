// The form: it has the model judge the texts, a part at a time, and keeps the result honest.

import { watchWordLists, wordLists } from "./lexicon.js";
import { $, askJson, fill, offer, thousands } from "./page.js";
import { hideResult, showResult, update } from "./result.js";
import { corpus, offerRoles, watchFile } from "./source.js";

const PARTS = 25; // that a corpus at its model's limit is sent in, or more
const AT_ONCE = 20_000; // characters that are scored again unasked when a setting changes
// Earlier runs with labels stay, since a draw holds for its own texts and model only.
let runs = [];
let current = null;
let scoring = new AbortController();

const model = () => offer.models[$("lang").value].find(({ name }) => name === $("model").value);
const size = (texts) => texts.reduce((sum, text) => sum + text.length, 0);
const hasLabels = (run) => [...run.labels.values()].some((label) => label !== null);
const areSame = (a, b) => a.length === b.length && a.every((text, at) => text === b[at]);

async function wanted() {
  const lexicon = await wordLists();
  const given = corpus();
  const choice = {
    lang: $("lang").value,
    model: $("model").value,
    detect: new FormData($("form")).get("detect"),
    prompted: given.prompts.length > 0,
    unit: $("unit").value,
    role: given.role,
    lexicon,
  };
  const unique = $("unique").checked;
  // Word lists move no flag, so the labels and the threshold outlast them.
  const key = JSON.stringify([{ ...choice, lexicon: null }, unique, $("prompt").value]);
  return { ...given, choice, unique, key };
}

function check({ texts }) {
  const fits = (limit) => texts.length <= limit.rows && size(texts) <= limit.characters;
  if (!texts.some((text) => text.trim())) throw new Error("Paste some texts, or upload a file.");
  if (fits(model())) return;
  const other = offer.models[$("lang").value].find(fits);
  throw new Error(
    `These are ${thousands(texts.length)} rows with ${thousands(size(texts))} characters. ` +
      (other ? `${limit(model())} Choose the model “${other.name}”.` : limits()),
  );
}

const limit = ({ name, rows, characters }) =>
  `“${name}” takes up to ${thousands(rows)} rows and ${thousands(characters)} characters.`;
const limits = () => offer.models[$("lang").value].map(limit).join(" ");

function* parts(texts, { rows, characters }) {
  let [part, length] = [[], 0];
  for (const text of texts) {
    part.push(text);
    length += text.length;
    if (part.length >= rows / PARTS || length >= characters / PARTS) {
      yield part;
      [part, length] = [[], 0];
    }
  }
  if (part.length) yield part;
}

async function judge(run, signal) {
  Object.assign(run, { verdicts: [], excerpts: [] });
  const { choice } = run;
  const all = run.texts.length;
  let done = 0;
  for (const { length } of parts(run.texts, model())) {
    if (done) Object.assign($("progress"), { max: all, value: done });
    else $("progress").removeAttribute("value");
    $("progress-text").textContent = `Scored ${thousands(done)} of ${thousands(all)} rows`;
    const [texts, prompts] = [run.chats ?? run.texts, run.prompts].map((cells) => cells.slice(done, done + length));
    const answer = await askJson("judge", { choice, texts, prompts, first_row: done }, signal);
    run.verdicts.push(...answer.verdicts);
    run.excerpts.push(...answer.excerpts);
    run.thresholds = answer.thresholds;
    done += length;
    if (run.verdicts.length > model().rows) {
      throw new Error(`These texts have too many ${choice.unit}s, each of which counts as a row. ${limits()}`);
    }
  }
}

async function score(isAsked) {
  stop();
  const { signal } = (scoring = new AbortController());
  try {
    const run = await wanted();
    if (signal.aborted) return;
    check(run);
    $("working").hidden = false;
    await judge(run, signal);
    if (signal.aborted) return;
    const earlier = runs.find(({ key, texts }) => key === run.key && areSame(texts, run.texts));
    run.labels = earlier?.labels ?? new Map();
    runs = [run, ...runs.filter((old) => old !== earlier && hasLabels(old))];
    showResult((current = run));
    markStale(false);
    if (isAsked) $("result").focus({ preventScroll: true });
    if (isAsked) $("result").scrollIntoView();
  } catch (error) {
    if (signal.aborted) return;
    $("error").textContent = error.message;
  }
  $("working").hidden = true;
}

function stop() {
  scoring.abort();
  $("working").hidden = true;
  $("error").textContent = "";
}

function markStale(isStale) {
  $("stale").hidden = !(isStale && current);
  $("result").inert = isStale;
}

function onSetting() {
  stop();
  markStale(true);
  if (current && size(corpus().texts) <= AT_ONCE) score(false);
}

function offerModels() {
  const chosen = $("model").selectedIndex > 0 && $("model").value;
  const names = offer.models[$("lang").value].map(({ name }) => name);
  fill($("model"), names.map((name) => [name, name]));
  if (names.includes(chosen)) $("model").value = chosen;
  $("limits").textContent = `${limits()} “fast” errs more than “default”.`;
  const pasted = $("pasted").value;
  if (!pasted.trim() || Object.values(offer.examples).includes(pasted)) {
    $("pasted").value = offer.examples[$("lang").value] ?? pasted;
  }
}

const theme = new URLSearchParams(location.search).get("__theme"); // as a Space passes it
if (["light", "dark"].includes(theme)) document.documentElement.style.colorScheme = theme;

fill($("lang"), Object.keys(offer.models).map((lang) => [lang, offer.languages[lang]]));
offerModels();
watchFile(() => {
  stop();
  hideResult();
  current = null;
  markStale(false);
});
$("lang").onchange = () => {
  offerModels();
  onSetting();
};
$("text-column").onchange = () => {
  offerRoles();
  onSetting();
};
watchWordLists(onSetting);
for (const id of ["model", "detect", "unique", "unit", "role", "prompt"]) $(id).onchange = onSetting;
for (const id of ["group", "second-group", "cluster", "gold", "empty"]) $(id).onchange = () => update();
$("pasted").oninput = () => {
  stop();
  markStale(true);
};
$("stop").onclick = () => {
  stop();
  $("score").focus();
};
$("form").onsubmit = (event) => {
  event.preventDefault();
  score(true);
};
addEventListener("beforeunload", (event) => {
  if (runs.some(hasLabels)) event.preventDefault();
});
score(false);
