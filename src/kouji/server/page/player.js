// Plays a WAV stream while it is still arriving.
//
// No browser's MediaSource takes WAV. So the element plays all that has come, and at the end of
// that, which is always a pause, goes on in a longer file. Speech is made far faster than it is
// heard, so this happens about once. The browser's own controls and background play still work.

const UNKNOWN_DATA_SIZE = "data\xff\xff\xff\xff";

export class Player {
  #audio;
  #header = null;
  #parts = [];
  #loaded = 0; // how many of the parts the element has
  #startSeconds = 0; // where the element's present file was to start

  constructor(audio) {
    this.#audio = audio;
    audio.addEventListener("pause", () => this.#catchUp()); // The end of a file is a pause too.
  }

  /** Forget the stream. Called from a click, it also earns Safari's leave to play the next. */
  reset() {
    [this.#header, this.#parts, this.#loaded] = [null, [], 0];
    URL.revokeObjectURL(this.#audio.src);
    this.#audio.removeAttribute("src");
    this.#audio.load();
  }

  get started() {
    return this.#loaded > 0;
  }

  /** Whether the element stands where this player put it, and not where the user did. */
  get resuming() {
    return Math.abs(this.#audio.currentTime - this.#startSeconds) < 0.25;
  }

  add(bytes) {
    if (!this.#header) {
      const opening = String.fromCharCode(...bytes.subarray(0, 4096));
      const length = opening.indexOf(UNKNOWN_DATA_SIZE) + UNKNOWN_DATA_SIZE.length;
      [this.#header, bytes] = [bytes.slice(0, length), bytes.subarray(length)];
    }
    if (bytes.length) this.#parts.push(new Blob([bytes]));
    if (this.#audio.ended) this.#catchUp();
  }

  start(seconds) {
    this.#load(seconds, true);
  }

  /** No more is coming: unless that would break the sound, let the element seek in all of it. */
  finish() {
    const { paused, played } = this.#audio;
    if (paused) this.#catchUp();
    else if (!played.length && this.#isBehind) this.start(this.#startSeconds);
  }

  get #isBehind() {
    return this.started && this.#loaded < this.#parts.length;
  }

  #catchUp() {
    if (!this.#isBehind || !this.#audio.paused) return;
    const seconds = this.#audio.readyState ? this.#audio.currentTime : this.#startSeconds;
    this.#load(seconds, this.#audio.ended);
  }

  #load(seconds, play) {
    const samples = new Blob(this.#parts);
    const sizes = new DataView(this.#header.buffer);
    sizes.setUint32(4, this.#header.length - 8 + samples.size, true);
    sizes.setUint32(this.#header.length - 4, samples.size, true);
    [this.#loaded, this.#startSeconds] = [this.#parts.length, seconds];
    const { src, playbackRate } = this.#audio;
    this.#audio.src = URL.createObjectURL(new Blob([this.#header, samples], { type: "audio/wav" }));
    Object.assign(this.#audio, { currentTime: seconds, playbackRate });
    URL.revokeObjectURL(src);
    // Where the browser will not start sound by itself, its play button still does.
    if (play) this.#audio.play().catch(() => {});
  }
}
