// Calls to the server.

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

async function call(path, key, body) {
  const response = await fetch(`v1/${path}`, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${key}` },
    body: body && JSON.stringify(body),
  });
  if (!response.ok) throw new Refusal(response.status, (await response.json()).error.message);
  return response;
}

export async function listVoices(key) {
  return (await (await call("audio/voices", key)).json()).voices;
}

/** The readings of a character, or the one syllable that was typed. Empty if it is neither. */
export async function pinyinOf(text, key) {
  return (await (await call(`pinyin?of=${encodeURIComponent(text)}`, key)).json()).pinyin;
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (unfinished + part.value).split("\n\n");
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

/** A finished audio file, with its timings, its subtitles and what was skipped. */
export async function synthesize(request, key) {
  const body = { ...request, stream_format: "sse", timings: true };
  const parts = [];
  const timings = [];
  for await (const event of events(await call("audio/speech", key, body))) {
    if (event.type === "speech.audio.done") {
      const opening = decode(event.opening);
      const type = { mp3: "mpeg", opus: "ogg" }[request.response_format] ?? request.response_format;
      const rest = new Blob(parts).slice(opening.length);
      const audio = new Blob([opening, rest], { type: `audio/${type}` });
      return { audio, timings, subtitles: event.subtitles, skipped: event.skipped };
    }
    parts.push(decode(event.audio));
    timings.push(...event.timings);
  }
  throw new Error("The stream ended early.");
}
