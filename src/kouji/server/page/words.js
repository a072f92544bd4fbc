// The page's wording, as [Chinese, English]. Each {name} is filled in.

import { browserStore } from "./storage.js";

const WORDS = {
  otherLanguage: ["English", "中文"],
  text: ["要朗读的文字（也可以是 Markdown 或 SSML）", "Text to speak, Markdown or SSML"],
  voice: ["声音", "Voice"],
  speed: ["语速", "Speed"],
  pitch: ["音高", "Pitch"],
  format: ["格式", "Format"],
  rate: ["采样率", "Sample rate"],
  usualRate: ["默认", "Default"],
  key: ["API 密钥", "API key"],
  speak: ["朗读", "Speak"],
  stop: ["停止", "Stop"],
  making: ["正在合成", "Making speech"],
  hint: [
    "读错了？点一下那个字就能改，也可以用方向键选字。",
    "Misread? Click a character to correct it, or reach it with the arrow keys.",
  ],
  skipped: ["无法朗读，已跳过：", "Skipped, as it cannot be spoken:"],
  outdated: [
    "文字或设置已更改。按“朗读”试听；下载的是更改后的版本。",
    "The text or settings have changed. Press Speak to hear them; downloads use them already.",
  ],
  saveAudio: ["下载音频", "Download audio"],
  saveSrt: ["SRT 字幕", "SRT subtitles"],
  saveVtt: ["WebVTT 字幕", "WebVTT subtitles"],
  synthetic: ["语音由 AI 合成", "This speech is made by AI"],

  corrections: ["读音修正", "Corrections"],
  saveLexicon: ["导出为词典", "Export as a lexicon"],
  remove: ["删除", "Remove"],
  scope: ["修正范围", "Correct it in"],
  everywhere: ["所有的“{word}”（本文 {count} 处）", "every “{word}” ({count} in this text)"],
  ownPinyin: ["或输入拼音", "Or type pinyin"],
  ownWords: ["输入拼音或汉字", "Type pinyin or Chinese"],
  use: ["使用", "Use"],
  cancel: ["取消", "Cancel"],

  // Problems, by their code. The server's own codes are among them.
  not_pinyin: ["请输入一个带声调的音节，如 hang2。", "Type one syllable with its tone, such as hang2."],
  overruled: [
    "这个读音已由文中的注音或另一条修正指定，请先在那里修改。",
    "The text itself, or another correction, sets this reading. Change it there.",
  ],
  invalid_lexicon: [
    "读音须是带声调的拼音（如 kou3 ji4）或汉字。",
    "A reading is pinyin with tones, such as kou3 ji4, or Chinese.",
  ],
  no_text: ["请输入要朗读的文字。", "Type some text to speak."],
  nothing_to_speak: ["这段文字里没有可以朗读的内容。", "The text holds nothing that can be spoken."],
  invalid_ssml: ["SSML 有误，或含有不支持的标记。", "{message}"],
  invalid_ssml_at: ["SSML 第 {line} 行第 {column} 列有误，或是不支持的标记。", "{message}"],
  string_above_max_length: [
    "文字太长，请删减或分几次朗读。",
    "The text is too long. Shorten it, or speak it in parts.",
  ],
  speech_too_long: [
    "语音时长超过了服务的上限，请删减文字或加快语速。",
    "The speech would pass the server's time limit. Shorten the text, or raise the speed.",
  ],
  invalid_option: ["此模型不支持所选的声音、语速或音高。", "{message}"],
  no_key: ["请输入此服务的 API 密钥。", "Enter this server's API key."],
  invalid_api_key: ["API 密钥不正确。", "That API key is wrong."],
  malformed_key: [
    "API 密钥只含英文字母、数字和半角符号，请检查输入法。",
    "An API key has only ASCII letters, digits and signs.",
  ],
  rate_limit_exceeded: ["服务正忙，请稍后再试。", "The server is busy. Try again in a moment."],
  timeout: ["服务长时间没有响应。", "The server has stopped answering."],
  unreachable: ["与服务的连接中断了。", "The connection to the server was lost."],
  refused: ["服务未能处理此请求（错误 {status}）。", "The server refused: {message}"],
};
WORDS.request_too_large = WORDS.string_above_max_length;

let english = browserStore.get("english") ?? !navigator.language.startsWith("zh");

export function words(name, values = {}) {
  return WORDS[name][Number(english)].replace(/{(\w+)}/g, (_, key) => values[key]);
}

/** Make an element say `name`, now and after a change of language. */
export function say(element, name, values = {}) {
  Object.assign(element.dataset, { words: name, values: JSON.stringify(values) });
  element.textContent = words(name, values);
  return element;
}

/** Show a Problem in an element, or hide the element if there is none. */
export function sayProblem(element, problem) {
  element.hidden = !problem;
  if (!problem) return;
  const { code, status, message } = problem;
  const [, line, column] = /line (\d+), column (\d+)/.exec(message) ?? [];
  const name = [line && `${code}_at`, code, "refused"].find((choice) => choice in WORDS);
  say(element, name, { status, message, line, column });
  element.title = message;
}

export function showWords() {
  document.documentElement.lang = english ? "en" : "zh-CN";
  for (const element of document.querySelectorAll("[data-words]")) {
    element.textContent = words(element.dataset.words, JSON.parse(element.dataset.values ?? "{}"));
  }
}

export function switchLanguage() {
  english = !english;
  browserStore.set("english", english);
  showWords();
}
