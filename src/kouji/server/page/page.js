import { listVoices, pinyinOf, Refusal, synthesize } from "./api.js";
import { Reading, withToneMark } from "./reading.js";
import { showWords, switchLanguage, words } from "./words.js";

const page = Object.fromEntries([...document.querySelectorAll("[id]")].map((e) => [e.id, e]));
let reading = null;
let wordElements = [];
let sounding = null; // the element of the word that is being heard
let correcting = -1; // the index of the word in the dialog

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

/** Run `action`, and show what goes wrong in it. */
async function attempt(action) {
  page.problem.hidden = true;
  try {
    await action();
  } catch (error) {
    const needsKey = error.status === 401;
    const refusal = needsKey ? words("needsKey") : words("refused") + error.message;
    page.problem.textContent = error instanceof Refusal ? refusal : words("unreachable");
    page.problem.hidden = false;
    if (needsKey) page["key-field"].hidden = false;
  }
}

async function loadVoices() {
  const voices = await listVoices(page.key.value);
  const options = voices.map((voice) => new Option(`${voice.id} (${voice.pitch_hz} Hz)`, voice.id));
  page.voice.replaceChildren(...options);
}

function offer(link, blob) {
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(blob);
}

function wordElement(word, index) {
  const pinyin = element("small", {}, word.pinyin.map(withToneMark).join(" "));
  const name = reading.canCorrect(index) ? "button" : "span";
  const made = element(name, {}, pinyin, reading.written(index));
  made.classList.add("word");
  made.classList.toggle("corrected", reading.noteOn(index) !== null);
  if (made.matches("button")) made.onclick = () => attempt(() => askForReading(index));
  return made;
}

function showResult(request, { audio, timings, subtitles, skipped }) {
  reading = new Reading(request.input, timings);
  wordElements = reading.words.map(wordElement);
  const shown = wordElements.flatMap((word, index) => [word, reading.gap(index)]);
  page.reading.replaceChildren(reading.gap(-1), ...shown);
  page.skipped.hidden = skipped.length === 0;
  page.skipped.querySelector("bdi").textContent = skipped.map((item) => item.text).join(" ");
  offer(page["save-audio"], audio);
  page["save-audio"].download = `kouji.${request.response_format}`;
  offer(page["save-srt"], new Blob([subtitles.srt], { type: "application/x-subrip" }));
  offer(page["save-vtt"], new Blob([subtitles.vtt], { type: "text/vtt" }));
  page.player.src = page["save-audio"].href;
  page.result.hidden = false;
}

async function speak(fromWord = 0) {
  const request = {
    input: page.text.value,
    voice: page.voice.value || null,
    speed: page.speed.valueAsNumber,
    pitch: page.pitch.valueAsNumber,
    response_format: page.format.value,
    seed: 0, // A correction then leaves the other sentences as they were.
  };
  page.speak.disabled = true;
  try {
    showResult(request, await synthesize(request, page.key.value));
  } finally {
    page.speak.disabled = false;
  }
  page.player.currentTime = fromWord && reading.words[fromWord].startSeconds;
  // Where the browser will not start sound by itself, its play button still does.
  page.player.play().catch(() => {});
}

function followPlayer() {
  const now = wordElements[reading.at(page.player.currentTime)];
  if (now !== sounding) {
    sounding?.classList.remove("sounding");
    now?.classList.add("sounding");
    if (now) page.reading.scrollTop = now.offsetTop - page.reading.clientHeight / 2;
    sounding = now;
  }
}

function followUntilPaused() {
  followPlayer();
  if (!page.player.paused) requestAnimationFrame(followUntilPaused);
}

async function askForReading(index) {
  page.player.pause();
  // Spans belong to the text that was spoken; a correction must not undo what was typed since.
  if (page.text.value !== reading.text) return speak();
  correcting = index;
  const [current] = reading.words[index].pinyin;
  const choices = new Set([...(await pinyinOf(reading.written(index), page.key.value)), current]);
  const button = (pinyin) =>
    element(
      "button",
      { ariaCurrent: String(pinyin === current), onclick: () => attempt(() => correct(pinyin)) },
      withToneMark(pinyin),
    );
  page.character.textContent = reading.written(index);
  page.choices.replaceChildren(...[...choices].map(button));
  page["own-reading"].reset();
  page.typed.setCustomValidity("");
  page.correction.showModal();
}

async function correct(pinyin) {
  page.correction.close();
  page.text.value = reading.corrected(correcting, pinyin);
  await speak(Math.max(0, correcting - 3));
}

async function correctAsTyped() {
  const [pinyin] = await pinyinOf(page.typed.value.trim(), page.key.value);
  if (pinyin) return correct(pinyin);
  page.typed.setCustomValidity(words("notPinyin"));
  page.typed.reportValidity();
}

function onSubmit(form, action) {
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(action);
  };
}

onSubmit(page.request, speak);
onSubmit(page["own-reading"], correctAsTyped);
page.typed.oninput = () => page.typed.setCustomValidity("");
page.cancel.onclick = () => page.correction.close();
page.language.onclick = switchLanguage;
page.key.onchange = () => attempt(loadVoices);
page.player.onplay = followUntilPaused;
page.player.onseeked = followPlayer;
for (const output of document.querySelectorAll("output")) {
  const slider = page[output.htmlFor.value];
  slider.oninput = () => (output.value = slider.value);
  slider.oninput();
}
showWords();
attempt(loadVoices);
