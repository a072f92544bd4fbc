// The form, and what its buttons do.

import { describeServer, Problem, readingOf, synthesize } from "./api.js";
import {
  correctedTokens,
  lexicon,
  saveLexicon,
  setCorrection,
  showCorrections,
} from "./corrections.js";
import { askForReading } from "./dialog.js";
import { onSubmit, page, saveFile } from "./dom.js";
import { Player } from "./player.js";
import { ReadingView } from "./reading.js";
import { browserStore, keep, tabStore } from "./storage.js";
import { sayProblem, showWords, switchLanguage } from "./words.js";

const RUN_UP = 3; // syllables that are heard before a correction

const player = new Player(page.player);
const view = new ReadingView(page.reading, chooseToken);
const jobs = new Map(); // what is under way, by kind, each with its AbortController
let maxCharacters = Infinity;
let shown = null; // the request on show, with its tokens and its timings so far

/** Run `action(signal)` in place of any other job of its kind, and show what goes wrong. */
async function run(kind, action) {
  jobs.get(kind)?.abort();
  const job = new AbortController();
  jobs.set(kind, job);
  sayProblem(page.problem, null);
  page.progress.removeAttribute("value");
  showState();
  try {
    await action(job.signal);
  } catch (error) {
    if (job.signal.aborted) return;
    if (!(error instanceof Problem)) throw error;
    sayProblem(page.problem, error);
    if (error.status === 401) page.keyField.hidden = false;
    if (kind !== "connect") page.problem.scrollIntoView({ block: "nearest" });
  } finally {
    if (jobs.get(kind) === job) jobs.delete(kind);
    showState();
  }
}

function currentRequest() {
  return {
    input: page.text.value,
    lexicon: lexicon(),
    voice: page.voice.value || null,
    speed: page.speed.valueAsNumber,
    pitch: page.pitch.valueAsNumber,
    seed: 0, // A download is then what was heard, and a correction changes only its sentence.
  };
}

function characterCount(text) {
  return Array.from(text).length; // The server counts code points; JavaScript does not.
}

function showState() {
  const count = characterCount(page.text.value);
  const working = jobs.has("speak") || jobs.has("save");
  page.count.textContent = maxCharacters < Infinity ? `${count} / ${maxCharacters}` : count;
  page.count.classList.toggle("over", count > maxCharacters);
  page.progressField.hidden = !working;
  page.stop.disabled = !working && page.player.paused;
  page.outdated.hidden = JSON.stringify(shown?.request) === JSON.stringify(currentRequest());
  for (const output of document.querySelectorAll("output")) {
    output.value = page[output.htmlFor.value].value;
  }
}

async function connect(signal) {
  const server = await describeServer(signal);
  const chosen = browserStore.get("voice");
  const option = ({ id, pitch_hz }) => new Option(`${id} (${pitch_hz} Hz)`, id, false, id === chosen);
  page.voice.replaceChildren(...server.voices.map(option));
  maxCharacters = server.maxCharacters;
}

/** `synthesize`, with the progress bar. */
function make(request, format, signal, onPart = () => {}) {
  const count = characterCount(request.input);
  return synthesize(request, format, signal, (bytes, timings) => {
    if (timings.length) page.progress.value = timings.at(-1).end / count;
    onPart(bytes, timings);
  });
}

async function checkedRequest(signal) {
  if (!page.voice.length) await connect(signal);
  const request = currentRequest();
  if (!request.input.trim()) throw new Problem("no_text");
  if (characterCount(request.input) > maxCharacters) throw new Problem("string_above_max_length");
  return request;
}

function showReading(request, reading, fromToken) {
  shown = { request, tokens: reading.tokens, timings: [] };
  page.result.hidden = false;
  view.show(reading, correctedTokens(reading.tokens), fromToken);
  page.skipped.hidden = reading.skipped.length === 0;
  page.skipped.querySelector("bdi").textContent = reading.skipped.map(({ text }) => text).join(" ");
  showState();
  if (page.reading.getBoundingClientRect().bottom > innerHeight) page.actions.scrollIntoView();
}

/** Speak the form's text, and play it from shortly before a token. */
async function speak(signal, fromToken = 0) {
  player.reset();
  const request = await checkedRequest(signal);
  const reading = await readingOf(request, signal);
  if (!reading.tokens.length) throw new Problem("nothing_to_speak");
  fromToken = Math.min(fromToken, reading.tokens.length - 1);
  showReading(request, reading, fromToken);
  const first = reading.tokens.slice(0, fromToken).flatMap(({ pinyin }) => pinyin).length;
  const heard = shown.timings;
  await make(request, "wav", signal, (bytes, timings) => {
    heard.push(...timings);
    player.add(bytes);
    if (player.started || heard.length <= first) return;
    player.start(first > RUN_UP ? heard[first - RUN_UP].start_seconds : 0);
  });
  player.finish();
}

function stop() {
  for (const kind of ["speak", "save"]) jobs.get(kind)?.abort();
  page.player.pause();
}

/** Download the "audio", "srt" or "vtt" of the form as it stands, whatever was last heard. */
function save(what) {
  run("save", async (signal) => {
    const format = what === "audio" ? page.format.value : "pcm";
    const request = { ...(await checkedRequest(signal)), sample_rate: +page.rate.value || null };
    const files = await make(request, format, signal);
    saveFile(`kouji.${what === "audio" ? format : what}`, new Blob([files[what]]));
  });
}

function chooseToken(index) {
  const { request, tokens } = shown;
  page.player.pause();
  askForReading(request.input, tokens, index, (word, reading) => {
    setCorrection(word, reading);
    run("speak", (signal) => speak(signal, request.input === page.text.value ? index : 0));
  });
}

function followPlayer(sought) {
  const now = page.player.currentTime;
  const timings = shown?.timings ?? [];
  const index = timings.findIndex(({ end_seconds }) => now < end_seconds);
  view.light(sought || timings[index]?.start_seconds <= now ? index : -1, sought);
}

function followUntilPaused() {
  followPlayer(false);
  if (!page.player.paused) requestAnimationFrame(followUntilPaused);
}

for (const field of [page.text, page.voice, page.speed, page.pitch, page.format, page.rate]) {
  keep(field, browserStore);
}
keep(page.key, tabStore);
page.keyField.hidden = !page.key.value;
onSubmit(page.request, () => run("speak", speak));
document.oninput = document.onchange = showState;
window.onstorage = showCorrections; // Another tab has changed them.
page.key.onchange = () => run("connect", connect);
page.stop.onclick = stop;
page.saveAudio.onclick = () => save("audio");
page.saveSrt.onclick = () => save("srt");
page.saveVtt.onclick = () => save("vtt");
page.saveLexicon.onclick = saveLexicon;
page.language.onclick = switchLanguage;
page.player.addEventListener("play", followUntilPaused);
page.player.onplay = page.player.onpause = page.player.onemptied = showState;
page.player.onseeked = () => followPlayer(!player.resuming);
showWords();
showCorrections();
run("connect", connect);
