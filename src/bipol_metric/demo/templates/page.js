// What every part of the page uses. Users' text enters the page as text nodes only.

export const $ = (id) => document.getElementById(id);
export const thousands = (number) => number.toLocaleString("en");

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function fill(select, options) {
  select.replaceChildren(...options.map(([value, name]) => new Option(name, value)));
}

export async function ask(path, content, signal) {
  const body = content instanceof Blob ? content : JSON.stringify(content);
  let response, answer;
  try {
    response = await fetch(`demo/${path}`, { method: body ? "POST" : "GET", body, signal });
    answer = await response.blob();
  } catch (error) {
    if (signal?.aborted) throw error;
    throw new Error("The server cannot be reached. Your texts are still here, so try again.");
  }
  if (response.status === 400) throw new Error(await answer.text());
  if (!response.ok) throw new Error(`The server failed (${response.status}). Try again.`);
  return answer;
}

export const askJson = async (...request) => JSON.parse(await (await ask(...request)).text());

export const offer = await askJson("offer.json");
