"""Kokoro-82M, speaking exactly the syllables that Kouji reads, so that its speech is labelled."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

from kouji.audio import Samples
from kouji.text import Boundary, Syllable
from kouji.text.phones import is_english, split_syllable

MODEL = "onnx-community/Kokoro-82M-v1.0-ONNX"
RATE = 24_000  # Hz


def _table(pairs: str) -> dict[str, str]:
    return dict(pair.split(":") for pair in pairs.split())


# A star stands where the tone is written.
_MANDARIN = _table("""
    b:p p:pʰ m:m f:f d:t t:tʰ n:n l:l g:k k:kʰ h:x j:ʨ q:ʨʰ x:ɕ zh:ꭧ ch:ꭧʰ sh:ʂ r:ɻ z:ʦ c:ʦʰ s:s
    y: w: ': a:a* o:wo* e:ɤ* ai:ai* ei:ei* ao:au* ou:ou* an:a*n en:ə*n ang:a*ŋ eng:ə*ŋ ong:ʊ*ŋ er:ɚ*
    i:i* ia:ja* ie:je* iao:jau* iu:jou* ian:jɛ*n in:i*n iang:ja*ŋ ing:i*ŋ iong:jʊ*ŋ u:u* ua:wa*
    uo:wo* uai:wai* ui:wei* uan:wa*n un:wə*n uang:wa*ŋ v:y* ve:ɥe* van:ɥɛ*n vn:y*n ii:ɨ* iii:ɨ*
""")
_TONES = {1: "→", 2: "↗", 3: "↓", 4: "↘", 5: ""}
_ENGLISH = _table("""
    AA:ɑ AE:æ AH:ʌ AH0:ə AO:ɔ AW:W AY:I EH:ɛ ER:ɜɹ ER0:əɹ EY:A IH:ɪ IY:i OW:O OY:Y UH:ʊ UW:u
    B:b CH:ʧ D:d DH:ð F:f G:ɡ HH:h JH:ʤ K:k L:l M:m N:n NG:ŋ P:p R:ɹ S:s SH:ʃ T:t TH:θ V:v W:w
    Y:j Z:z ZH:ʒ
""")
_STRESSES = {"1": "ˈ", "2": "ˌ"}
_ASPIRATED = re.compile("[PTK]-.*[12]")
_FLAPPED = re.compile("(?<=[ɑæʌəɔWIɛAɪiOYʊuɹ])t(?=ə(?!n)|[ɪi])")
_MARKS = {
    Boundary.NONE: "",
    Boundary.WORD: " ",
    Boundary.LIST: ", ",
    Boundary.CLAUSE: ", ",
    Boundary.QUESTION: "? ",
    Boundary.EXCLAMATION: "! ",
}


def phonemes(syllables: Sequence[Syllable]) -> str:
    """In the alphabet that Kokoro was trained on."""
    written, mixed = "", not all(is_english(syllable.pinyin) for syllable in syllables)
    for this, following in zip(syllables, [*syllables[1:], None], strict=True):
        sounds, mark = _syllable(this.pinyin), _MARKS.get(this.boundary, ". ")
        if mixed and _ASPIRATED.match(this.pinyin):
            sounds = f"{sounds[0]}ʰ{sounds[1:]}"  # Amid Mandarin, Kokoro's plain p is pinyin's b.
        if following and not mark.strip() and _is_spelled_after(this, following):
            mark = ", "  # Kokoro would slur the letters, and a comma hardly slows it.
        written += sounds + mark
    return _FLAPPED.sub("T", written).replace("\0", "t").strip()


def _is_spelled_after(this: Syllable, following: Syllable) -> bool:
    is_letter = following.character.isupper() and len(following.character) == 1
    joined = this.boundary == Boundary.NONE or not is_english(this.pinyin)
    return is_letter and joined and following.start != this.start


def _syllable(pinyin: str) -> str:
    if is_english(pinyin):
        return "".join(
            _STRESSES.get(phone[-1], "") + (_ENGLISH.get(phone) or _ENGLISH[phone.rstrip("012")])
            for phone in pinyin.split("-")
        )
    sounds = (_MANDARIN[phone].replace("*", _TONES[tone]) for phone, tone in split_syllable(pinyin))
    glide = "w" if pinyin.startswith("weng") else ""
    return glide + "".join(sounds).replace("t", "\0")  # A Mandarin t is never flapped.


class Kokoro:
    def __init__(self, voices: Path, threads: int = 1) -> None:
        """`voices` is the folder of that name in the npm package kokoro-js."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        graph = hf_hub_download(MODEL, "onnx/model.onnx")
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        tokenizer = json.loads(Path(hf_hub_download(MODEL, "tokenizer.json")).read_bytes())
        self._ids, self._voices = tokenizer["model"]["vocab"], voices

    def inputs(self, written: str, blend: Mapping[str, float], speed: float) -> dict[str, NDArray]:
        """`blend` gives each of Kokoro's voices a share. A voice has a style for each length."""
        style = sum(
            share * np.fromfile(self._voices / f"{name}.bin", np.float32).reshape(-1, 1, 256)
            for name, share in blend.items()
        )[len(written) - 1]
        ids = [0, *(self._ids[symbol] for symbol in written), 0]
        return {"input_ids": np.array([ids]), "style": style, "speed": np.float32([speed])}

    def speak(self, written: str, blend: Mapping[str, float], speed: float = 1.0) -> Samples:
        return self._session.run(None, self.inputs(written, blend, speed))[0][0]
