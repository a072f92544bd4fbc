"""What each of Kokoro's speakers is given to say: Mandarin, English, and the two mixed."""

import random
import re
import string
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import hf_hub_download
from sources import hsk_sentences, kathleen

import kouji
from kouji.text import Boundary

# Each blend has three or more members with none above 40%, because Kokoro's Mandarin voices may
# not be shipped alone.
BLENDS = {
    "lan": {"zf_xiaoxiao": 0.4, "af_heart": 0.35, "zf_xiaobei": 0.25},
    "mei": {"af_sarah": 0.4, "zf_xiaobei": 0.35, "af_aoede": 0.25},
    "xia": {"zf_xiaoni": 0.35, "af_bella": 0.35, "zf_xiaobei": 0.3},
    "shan": {"zm_yunyang": 0.4, "am_michael": 0.35, "zm_yunjian": 0.25},
    "bai": {"zm_yunjian": 0.4, "am_fenrir": 0.35, "am_puck": 0.25},
    "yang": {"zm_yunxi": 0.4, "zm_yunyang": 0.35, "am_puck": 0.25},
    "song": {"zm_yunxi": 0.4, "am_fenrir": 0.35, "am_michael": 0.25},
}
_STOCK = (
    "zf_xiaobei zf_xiaoni zf_xiaoxiao af_heart af_bella af_sarah af_aoede af_kore af_jessica",
    "zm_yunjian zm_yunxi zm_yunyang am_michael am_fenrir am_puck am_eric am_liam bm_lewis",
)
# Many speakers who say both languages teach a model that a language is no part of a voice.
_EXTRAS = 24
_BILINGUAL = {"mandarin": 3, "english": 3, "mixed": 3, "words": 1, "letters": 3}
_ENGLISH = {"english": 7, "words": 1, "spelling": 2, "asking": 1}
_LINES, _EXTRA_LINES = 720, 70  # for each speaker
_COMMONEST_WORDS = 14_000
_CODE_CARRIERS = [
    "编号是{}。",
    "请输入{}。",
    "这个叫{}。",
    "{}是什么意思？",
    "{}，请记下来。",
    "他们选了{}这个型号。",
    "先把{}写在纸上。",
    "这家公司简称{}。",
    "我不认识{}。",
    "{}。",
]
_QUESTION_CARRIERS = ["Is it {}?", "Do you mean {}?", "Did you say {}?", "Was that {}?", "{}?"]


class Line(NamedTuple):
    speaker: str
    blend: Mapping[str, float]
    text: str


class _Writer:
    def __init__(self, folder: Path, longer_mandarin: list[str]) -> None:
        self._random = random.Random(0)
        _, everyday, english = zip(*hsk_sentences(folder), strict=True)
        # Kokoro says a Mandarin question as it says a statement.
        self._everyday = [text for text in everyday if "？" not in text]
        self._longer = [text for text in longer_mandarin if "？" not in text] or self._everyday
        prompts = [row.text for row in kathleen(folder)]
        self._english = [
            text for text in [*english, *prompts] if re.fullmatch(r"[A-Za-z ,.?!']+", text)
        ]
        # BERT's whole words are listed from the commonest down.
        vocabulary = Path(hf_hub_download("google-bert/bert-base-uncased", "vocab.txt"))
        self._words = re.findall("^[a-z]{4,}$", vocabulary.read_text("utf-8"), re.M)[
            :_COMMONEST_WORDS
        ]

    def write(self, kinds: Mapping[str, int]) -> str:
        (kind,) = self._random.choices(list(kinds), list(kinds.values()))
        return getattr(self, kind)()

    def mandarin(self) -> str:
        if self._random.random() < 0.5:
            return self._random.choice(self._longer)
        first, second = self._random.sample(self._everyday, 2)
        return first.replace("。", "，") + second if first.endswith("。") else first

    def english(self) -> str:
        first, second = self._random.sample(self._english, 2)
        return (
            f"{first[:-1]}, {second}" if first.endswith(".") and len(first + second) < 75 else first
        )

    def words(self) -> str:
        listed = self._random.sample(self._words, self._random.randint(1, 7))
        return "".join(word + self._random.choice("  ,") + " " for word in listed).strip(" ,") + "."

    def spelling(self) -> str:
        return ", ".join(self._code() for _ in range(self._random.randint(1, 3))) + "."

    def asking(self) -> str:
        return self._random.choice(_QUESTION_CARRIERS).format(self._random.choice(self._words))

    def letters(self) -> str:
        return self._random.choice(_CODE_CARRIERS).format(self._code())

    def mixed(self) -> str:
        """An everyday sentence with English put in after some of its words."""
        text = self._random.choice(self._everyday)
        ends = [0, *(s.end for s in kouji.read(text).syllables if s.boundary >= Boundary.WORD)]
        for end in sorted(self._random.sample(ends, min(len(ends), 2)), reverse=True):
            phrase = " ".join(self._random.sample(self._words, self._random.choice([1, 1, 2])))
            text = (
                text[:end] + (self._code() if self._random.random() < 0.25 else phrase) + text[end:]
            )
        return text

    def _code(self) -> str:
        return "".join(self._random.choices(string.ascii_uppercase, k=self._random.randint(2, 5)))


def lines(folder: Path, longer_mandarin: list[str]) -> Iterator[Line]:
    writer, draw = _Writer(folder, longer_mandarin), random.Random(1)
    cast = [(name, blend, _BILINGUAL, _LINES) for name, blend in BLENDS.items()]
    cast.append(("heart", {"af_heart": 1.0}, _ENGLISH, 2 * _LINES))
    for number in range(_EXTRAS):
        members = draw.sample(_STOCK[number % 2].split(), 2)
        cast.append(
            (
                f"extra{number}",
                dict(zip(members, (0.7, 0.3), strict=True)),
                _BILINGUAL,
                _EXTRA_LINES,
            )
        )
    for speaker, blend, kinds, count in cast:
        yield from (Line(speaker, blend, writer.write(kinds)) for _ in range(count))
