// The page's wording, as [Chinese, English].
const WORDS = {
  otherLanguage: ["English", "中文"],
  text: ["要朗读的文字（也可以是 SSML）", "Text to speak, or SSML"],
  voice: ["声音", "Voice"],
  speed: ["语速", "Speed"],
  pitch: ["音高", "Pitch"],
  format: ["格式", "Format"],
  key: ["API 密钥", "API key"],
  speak: ["朗读", "Speak"],
  hint: ["读错了？点一下那个字就能改。", "Misread? Click a character to correct it."],
  skipped: ["无法朗读，已跳过：", "Skipped, as it cannot be spoken:"],
  saveAudio: ["下载音频", "Download audio"],
  saveSrt: ["SRT 字幕", "SRT subtitles"],
  saveVtt: ["WebVTT 字幕", "WebVTT subtitles"],
  synthetic: ["语音由 AI 合成", "This speech is made by AI"],
  ownReading: ["或输入拼音", "Or type pinyin"],
  use: ["使用", "Use"],
  cancel: ["取消", "Cancel"],
  notPinyin: ["请输入一个带声调的音节，如 hang2", "Type one syllable with its tone, such as hang2"],
  needsKey: ["请输入此服务的 API 密钥。", "Enter this server's API key."],
  unreachable: ["与服务的连接中断了。", "The connection to the server was lost."],
  refused: ["无法朗读：", "Could not speak: "],
};

let english = !navigator.language.startsWith("zh");

export function words(name) {
  return WORDS[name][Number(english)];
}

export function showWords() {
  document.documentElement.lang = english ? "en" : "zh-CN";
  for (const element of document.querySelectorAll("[data-words]")) {
    element.textContent = words(element.dataset.words);
  }
}

export function switchLanguage() {
  english = !english;
  showWords();
}
