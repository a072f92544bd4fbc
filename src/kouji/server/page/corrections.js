// The user's corrections: a lexicon that goes with each request. The text is never rewritten.

import { element, page, saveFile } from "./dom.js";
import { withToneMark } from "./pinyin.js";
import { browserStore } from "./storage.js";
import { say } from "./words.js";

/** Each corrected word with its reading. */
export function lexicon() {
  return browserStore.get("corrections") ?? {};
}

export function setCorrection(word, reading) {
  store({ ...lexicon(), [word]: reading });
}

function removeCorrection(word) {
  const { [word]: _, ...rest } = lexicon();
  store(rest);
}

function store(entries) {
  browserStore.set("corrections", entries);
  showCorrections();
  page.corrections.dispatchEvent(new Event("input", { bubbles: true }));
}

export function showCorrections() {
  const rows = Object.entries(lexicon()).map(([word, reading]) =>
    element(
      "li",
      { className: "row" },
      element("bdi", { lang: "zh-CN" }, word),
      element("span", {}, reading.split(" ").map(withToneMark).join(" ")),
      say(element("button", { onclick: () => removeCorrection(word) }), "remove"),
    ),
  );
  page.entries.replaceChildren(...rows);
  page.corrections.hidden = rows.length === 0;
}

/** As JSON, because a word may hold a comma or any other mark that parts a lexicon's columns. */
export function saveLexicon() {
  const content = `${JSON.stringify(lexicon(), null, 2)}\n`;
  saveFile("lexicon.json", new Blob([content], { type: "application/json" }));
}

/** The indices of the tokens that lie in a corrected word. */
export function correctedTokens(tokens) {
  const corrected = new Set();
  for (const word of Object.keys(lexicon())) {
    for (let first = 0; first < tokens.length; first++) {
      let [text, end] = ["", first];
      while (end < tokens.length && word.startsWith(text + tokens[end].text)) {
        text += tokens[end++].text;
        if (text !== word) text += tokens[end - 1].after;
      }
      for (let index = first; text === word && index < end; index++) corrected.add(index);
    }
  }
  return corrected;
}
