// Calls to the server.

import { page } from "./dom.js";

const PATIENCE_MS = 30_000; // for the next bytes of an answer

/** Something to tell the user. words.js has the wording of each code. */
export class Problem extends Error {
  constructor(code, message = "", status = 0) {
    super(message);
    Object.assign(this, { code, status });
  }
}

/** The text of an answer, as it arrives. An aborted `signal` throws its own reason. */
async function* answer(path, body, signal) {
  const key = page.key.value.trim();
  if (/[^!-~]/.test(key)) throw new Problem("malformed_key"); // fetch would not even send it.
  const watchdog = new AbortController();
  const stopped = AbortSignal.any([watchdog.signal, signal].filter(Boolean));
  const inTime = async (step) => {
    const timer = setTimeout(() => watchdog.abort(new Problem("timeout")), PATIENCE_MS);
    const result = await step.catch(() => null).finally(() => clearTimeout(timer));
    stopped.throwIfAborted();
    if (!result) throw new Problem("unreachable");
    return result;
  };
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${key}` };
  const options = { method: body ? "POST" : "GET", body: JSON.stringify(body), headers };
  const response = await inTime(fetch(`v1/${path}`, { ...options, signal: stopped }));
  if (!response.ok) {
    const { error } = await inTime(response.json().catch(() => ({}))); // A proxy's is not JSON.
    const code = response.status === 401 && !key ? "no_key" : error?.code;
    throw new Problem(code, error?.message ?? response.statusText, response.status);
  }
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let part; !(part = await inTime(reader.read())).done; ) yield part.value;
}

async function json(path, body, signal) {
  return JSON.parse((await Array.fromAsync(answer(path, body, signal))).join(""));
}

export async function describeServer(signal) {
  const { voices } = await json("audio/voices", undefined, signal);
  const { models } = await json("audio/models", undefined, signal);
  return { voices, maxCharacters: models[0].max_characters };
}

/** The readings of a character, or the one syllable that was typed. Empty if it is neither. */
export async function pinyinOf(text, signal) {
  return (await json(`pinyin?of=${encodeURIComponent(text)}`, undefined, signal)).pinyin;
}

/** How a request's text is read: its tokens with their pinyin, and what is skipped. */
export function readingOf({ input, lexicon }, signal) {
  return json("reading", { input, lexicon }, signal);
}

async function* events(parts) {
  let unfinished = "";
  for await (const part of parts) {
    const lines = (unfinished + part).split("\n\n");
    unfinished = lines.pop();
    yield* lines.map((line) => JSON.parse(line.slice("data: ".length)));
  }
}

function decode(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

/** Calls `onPart(bytes, timings)` for each sentence, and returns the whole file and subtitles. */
export async function synthesize(request, format, signal, onPart) {
  const body = { ...request, response_format: format, stream_format: "sse", timings: true };
  const parts = [];
  for await (const event of events(answer("audio/speech", body, signal))) {
    if (event.type === "error") throw new Problem(event.error.code, event.error.message, 400);
    if (event.type === "speech.audio.done") {
      const opening = decode(event.opening);
      const audio = new Blob([opening, new Blob(parts).slice(opening.length)]);
      return { audio, ...event.subtitles };
    }
    parts.push(decode(event.audio));
    onPart(parts.at(-1), event.timings);
  }
  throw new Problem("unreachable");
}
