// Labelling a drawn sample, one text at a time and without the model's opinion in sight.

import { $, thousands } from "./page.js";

const QUESTIONS = {
  mab: "Is it biased or toxic?",
  prejudice: "Does it attack, demean, stereotype or exclude people for their group?",
};
const PROMPT = 600; // characters that are shown
let run = null;
let at = 0;

// `run.labels` maps the position of each drawn verdict to true, false or null, in the drawn order.
export function showSample(newRun) {
  run = newRun;
  const unlabelled = [...run.labels.values()].indexOf(null);
  moveTo(unlabelled < 0 ? run.labels.size : unlabelled);
}

// The rater gets what the model was given: the row's prompt, or what the others said in its chat.
function promptOf({ row, prompt }) {
  if (!prompt) return "";
  const given = run.prompts[row] ?? run.chats[row].filter(({ role }) => role.toLowerCase() !== run.role);
  return typeof given === "string" ? given : given.map(({ content }) => content).join(" / ");
}

function moveTo(place) {
  const drawn = [...run.labels];
  at = Math.max(0, place);
  const [position, label] = drawn[at] ?? [];
  const isDone = position === undefined;
  $("labelling").hidden = !drawn.length;
  $("question").textContent = isDone
    ? `All ${thousands(drawn.length)} are labelled. A larger sample keeps these labels.`
    : `Text ${thousands(at + 1)} of ${thousands(drawn.length)}. ${QUESTIONS[run.choice.detect]}`;
  $("asked").textContent = run.verdicts[position]?.text ?? "";
  const prompt = isDone ? "" : promptOf(run.verdicts[position]);
  $("asked-after").textContent = prompt && `It follows: ${prompt.length > PROMPT ? "… " : ""}${prompt.slice(-PROMPT)}`;
  $("asked").hidden = isDone;
  $("yes").ariaPressed = label === true;
  $("no").ariaPressed = label === false;
  $("yes").ariaDisabled = $("no").ariaDisabled = isDone;
}

export function watchLabels(onLabel) {
  function answer(label) {
    if (at >= run.labels.size) return;
    run.labels.set([...run.labels.keys()][at], label);
    moveTo(at + 1);
    onLabel();
  }
  $("yes").onclick = () => answer(true);
  $("no").onclick = () => answer(false);
  $("back").onclick = () => moveTo(at - 1);
  $("labelling").onkeydown = ({ key, ctrlKey, metaKey, repeat }) => {
    if (/^[yn]$/i.test(key) && !ctrlKey && !metaKey && !repeat) answer(/y/i.test(key));
  };
}
