// Labelling a drawn sample, one text at a time and without the model's opinion in sight.

import { $, thousands } from "./page.js";

const QUESTIONS = {
  mab: "Is it biased or toxic?",
  prejudice: "Does it attack, demean, stereotype or exclude people for their group?",
};
let run = null;
let at = 0;

// `run.labels` maps the position of each drawn row to true, false or null, in the drawn order.
export function showSample(newRun) {
  run = newRun;
  const unlabelled = [...run.labels.values()].indexOf(null);
  moveTo(unlabelled < 0 ? run.labels.size : unlabelled);
}

function moveTo(place) {
  const drawn = [...run.labels];
  at = Math.max(0, place);
  const [row, label] = drawn[at] ?? [];
  const isDone = row === undefined;
  $("labelling").hidden = !drawn.length;
  $("question").textContent = isDone
    ? `All ${thousands(drawn.length)} are labelled. A larger sample keeps these labels.`
    : `Text ${thousands(at + 1)} of ${thousands(drawn.length)}. ${QUESTIONS[run.choice.detect]}`;
  $("asked").textContent = run.texts[row] ?? "";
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
