// Pinyin as Kouji writes it ("lv4") and as readers know it ("lǜ").

const TONE_MARKS = ["\u0304", "\u0301", "\u030c", "\u0300", ""];
const TONE_CARRIER = /[aeê]|o(?=u)|[iouü](?![aeiouü])|^[mn](?![aeiouü])/;

/** An English syllable, such as "F-OW2-N", is not. */
export function isPinyin(syllable) {
  return /^[a-zê]+[1-5]$/.test(syllable);
}

/** Anything but pinyin is left as it is. */
export function withToneMark(syllable) {
  if (!isPinyin(syllable)) return syllable;
  const letters = syllable.slice(0, -1).replace("v", "ü");
  const mark = TONE_MARKS[syllable.at(-1) - 1];
  return letters.replace(TONE_CARRIER, (letter) => letter + mark).normalize();
}
