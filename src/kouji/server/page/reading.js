// A spoken text as words with their pinyin, and corrections written back into the text.

// Pinyin that the text itself gives, as in 行[hang2]. Other bracketed letters are spoken, so they
// never stand between two words.
const NOTE = /^[[［(（]([^\]］)）]*\p{Script=Latin}[^\]］)）]*)[\]］)）]/u;
const TONE_MARKS = ["\u0304", "\u0301", "\u030c", "\u0300", ""];

/** "lv4" as "lǜ". */
export function withToneMark(pinyin) {
  const letters = pinyin.slice(0, -1).replace("v", "ü");
  const carrier = /[ae]|o(?=u)|[iouü](?![aeiouü])|^[mn](?![aeiouü])/;
  const mark = TONE_MARKS[pinyin.at(-1) - 1];
  return letters.replace(carrier, (letter) => letter + mark).normalize();
}

export class Reading {
  constructor(text, timings) {
    this.text = text;
    this.characters = Array.from(text); // The server counts code points; JavaScript does not.
    this.isSsml = /^\s*(<\?xml\s|<speak[\s/>])/.test(text);
    this.words = [];
    for (const { start, end, pinyin, start_seconds, end_seconds } of timings) {
      const last = this.words.at(-1);
      if (last && start < last.end) {
        last.pinyin.push(pinyin); // The syllables of a number share its span.
        last.endSeconds = end_seconds;
      } else {
        const times = { startSeconds: start_seconds, endSeconds: end_seconds };
        this.words.push({ start, end, pinyin: [pinyin], ...times });
      }
    }
  }

  #slice(start, end) {
    return this.characters.slice(start, end).join("");
  }

  #withoutMarkup(text) {
    if (!this.isSsml) return text;
    const layout = /\s*\n\s*/g;
    const parsed = new DOMParser().parseFromString(text.replace(/<[^>]*>/g, ""), "text/html");
    return parsed.body.textContent.replace(layout, "");
  }

  #after(index) {
    return this.#slice(this.words[index]?.end ?? 0, this.words[index + 1]?.start);
  }

  written(index) {
    return this.#withoutMarkup(this.#slice(this.words[index].start, this.words[index].end));
  }

  /** The punctuation after a word; for -1, before the first. */
  gap(index) {
    return this.#withoutMarkup(this.#after(index).replace(NOTE, ""));
  }

  /** Whether inline pinyin can set this word's reading. An SSML element may have set it already. */
  canCorrect(index) {
    const rewritten = this.isSsml && /^[^<]*<\/(phoneme|sub|say-as)/.test(
      this.#slice(this.words[index].end, this.words[index].end + 80),
    );
    const isOneCharacter = /^\p{Script=Han}$/u.test(this.written(index));
    return isOneCharacter && this.words[index].pinyin.length === 1 && !rewritten;
  }

  /** The note that sets a word's reading, with the first and last of the words that it covers. */
  noteOn(index) {
    let last = index;
    while (last < this.words.length - 1 && last < index + 16 && !this.#after(last)) last++;
    const note = NOTE.exec(this.#after(last));
    const first = note && last + 1 - note[1].match(/[\p{L}\p{M}:]+/gu).length;
    return note && first <= index ? { first, last, length: Array.from(note[0]).length } : null;
  }

  /** The text, with `pinyin` as the reading of one word. */
  corrected(index, pinyin) {
    const { first, last, length } = this.noteOn(index) ?? { first: index, last: index, length: 0 };
    const syllables = this.words.slice(first, last + 1).map((word) => word.pinyin[0]);
    syllables[index - first] = pinyin;
    const end = this.words[last].end;
    return `${this.#slice(0, end)}[${syllables.join(" ")}]${this.#slice(end + length)}`;
  }

  /** The index of the word that sounds at a time, or -1. */
  at(seconds) {
    return this.words.findIndex((word) => word.startSeconds <= seconds && seconds < word.endSeconds);
  }
}
