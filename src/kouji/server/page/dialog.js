// The dialog that asks for a token's reading, and for the word in which it holds.

import { pinyinOf, Problem, readingOf } from "./api.js";
import { lexicon } from "./corrections.js";
import { element, onSubmit, page } from "./dom.js";
import { withToneMark } from "./pinyin.js";
import { say, sayProblem } from "./words.js";

function isCharacter(token) {
  return /^\p{Script=Han}$/u.test(token.text) && token.pinyin.length === 1;
}

/** The runs of tokens that a correction may cover, the safest first. */
function scopes(tokens, index) {
  const touches = (left) =>
    [left, left + 1].every((at) => tokens[at] && isCharacter(tokens[at])) && !tokens[left].after;
  const wordAt = (at) => {
    let [first, last] = [at, at];
    while (touches(first - 1) && !tokens[first - 1].ends_word) first--;
    while (touches(last) && !tokens[last].ends_word) last++;
    return [first, last];
  };
  const [first, last] = wordAt(index);
  // A character alone would match inside every other word, so it takes a neighbour if it can.
  const runs = [
    last > first && [first, last],
    touches(last) && [first, wordAt(last + 1)[1]],
    touches(first - 1) && [wordAt(first - 1)[0], last],
    [index, index],
  ];
  return runs.filter(Boolean).map(([from, to]) => tokens.slice(from, to + 1));
}

function written(run) {
  return run.map((token) => token.text).join("");
}

/** A character's syllable as a lexicon has it: as spoken, but before third-tone sandhi. */
function listed({ pinyin: [spoken], citation: [citation] }) {
  return spoken.endsWith("2") && citation.endsWith("3") ? citation : spoken;
}

/** Ask about `tokens[index]` of `input`. `onCorrect` is given a word and its checked reading. */
export function askForReading(input, tokens, index, onCorrect) {
  const token = tokens[index];
  const runs = scopes(tokens, index);
  const asking = new AbortController(); // Late answers must not reach the next token's dialog.
  const { signal } = asking;
  page.correction.oncancel = page.cancel.onclick = close;

  function close() {
    asking.abort();
    page.correction.close();
  }

  async function attempt(action) {
    try {
      await action();
    } catch (error) {
      if (error instanceof Problem) sayProblem(page.correctionProblem, error);
      else if (!signal.aborted) throw error;
    }
  }

  async function correct(said) {
    const run = runs[page.scope.selectedIndex];
    const word = written(run);
    const reading = run.map((other) => (other === token ? said : listed(other))).join(" ");
    const trial = await readingOf({ input, lexicon: { ...lexicon(), [word]: reading } }, signal);
    const now = trial.tokens.find((other) => other.start === token.start);
    if (isCharacter(token) && now?.citation[0] !== said) throw new Problem("overruled");
    close();
    onCorrect(word, reading);
  }

  async function correctAsTyped() {
    const typed = page.typed.value.trim();
    if (!isCharacter(token)) return correct(typed);
    const [syllable] = await pinyinOf(typed, signal);
    if (!syllable) throw new Problem("not_pinyin");
    return correct(syllable);
  }

  async function offerChoices() {
    const current = listed(token);
    const button = (syllable) => {
      const onclick = () => attempt(() => correct(syllable));
      const ariaCurrent = String(syllable === current);
      return element("button", { ariaCurrent, onclick }, withToneMark(syllable));
    };
    const choices = new Set([...(await pinyinOf(token.text, signal)), current]);
    page.choices.replaceChildren(...[...choices].map(button));
  }

  const text = tokens.map((each) => each.text + each.after).join("");
  const option = (word) =>
    say(new Option(), "everywhere", { word, count: text.split(word).length - 1 });
  page.token.textContent = token.text;
  page.scope.replaceChildren(...runs.map(written).map(option));
  page.choices.replaceChildren();
  page.ownReading.reset();
  say(page.typedLabel, isCharacter(token) ? "ownPinyin" : "ownWords");
  sayProblem(page.correctionProblem, null);
  onSubmit(page.ownReading, () => attempt(correctAsTyped));
  page.correction.showModal();
  if (isCharacter(token)) attempt(offerChoices);
}
