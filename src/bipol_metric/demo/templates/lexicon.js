// The visitor's own word lists.

import { $ } from "./page.js";

const UTF_16 = { "255,254": "utf-16le", "254,255": "utf-16be" };
let lists = Promise.resolve({});

export const wordLists = () => lists;

async function read(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const decoder = new TextDecoder(UTF_16[bytes.slice(0, 2).join()] ?? "utf-8", { fatal: true });
  try {
    return [file.name, decoder.decode(bytes)];
  } catch {
    throw new Error(`${file.name} is not UTF-8; save the file as UTF-8.`);
  }
}

export function watchWordLists(onChange) {
  function take(files) {
    lists = Promise.all(files.map(read)).then(Object.fromEntries);
    lists.catch(() => {}); // scoring shows the error
    $("lexicon").value = ""; // so that mended files can be chosen again
    $("lexicon-status").textContent = files.length ? `Chosen: ${files.map(({ name }) => name).join(", ")}` : "";
    $("remove-lexicon").hidden = !files.length;
    onChange();
  }
  $("lexicon").onchange = () => take([...$("lexicon").files]);
  $("remove-lexicon").onclick = () => {
    take([]);
    $("lexicon").focus();
  };
}
