"""Store excerpts of genuine speech, and of each family of fakes. What is there is not made again.

docs/detector-card.md lists the repositories that CLONES holds, and what to install.
"""

import argparse
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

import sources
import vocoders
from material import LISTING, copies, excerpt, store
from sources import Utterance

from kouji.corpus.layouts import read_corpus


def gather(
    work: Path, clones: Path, corpus: Path, kokoro: Path | None, models: Sequence[Path]
) -> None:
    genuine = {
        "librispeech": sources.librispeech(clones),
        "common-voice": sources.common_voice(clones),
        "mandarin": sources.mandarin(corpus),
        "words": chain(sources.yue_tan(clones), sources.chen_wang(clones)),
        "studio": sources.studio(clones),
        "vcc2016": sources.vcc2016(clones),
        "emodb": sources.emodb(clones),
        "audio-mnist": sources.audio_mnist(clones),
        "asterisk": sources.asterisk(clones),
        "vctk": sources.asvspoof(clones, genuine=True),
    }

    @cache
    def excerpts(name: str) -> list[Utterance]:
        return list(map(excerpt, genuine[name]))

    def lazily(names: Iterable[str]) -> Iterable[Utterance]:
        return chain.from_iterable(map(excerpts, names))

    for name in genuine:
        store(work / "genuine" / name, lazily([name]), genuine=True)

    for name, vocoder, count in (
        ("hifi-gan", vocoders.HifiGan(clones / "TTS_TFLite"), 950),
        ("lyra", vocoders.Lyra(clones / "lyra"), 800),
        ("fargan", vocoders.fargan, 700),
        ("world", vocoders.world, 300),
        ("griffin-lim", vocoders.griffin_lim, 200),
        ("drifting-phases", vocoders.drifting_phases, 400),
        ("sine-source", vocoders.sine_source, 400),
        ("mimi", vocoders.mimi, 330),
    ):
        if not (work / "fake" / name / LISTING).exists():
            store(work / "fake" / name, copies(vocoder, name, list(lazily(genuine)), count))

    spoken = {
        "piper": sources.piper(clones),
        "cosyvoice": sources.cosyvoice(clones),
        "asvspoof": sources.asvspoof(clones, genuine=False),
    } | {family: sources.published(clones, family) for family in sources.PUBLISHED}
    if kokoro:
        spoken["kokoro"] = sources.listed(kokoro, 500)
    test_texts = {item.text for item in read_corpus(corpus / "test.tsv")}
    texts = sorted({item.text for item in read_corpus(corpus / "train.tsv")} - test_texts)
    spoken["espeak"] = sources.formants(sources.spread(texts, 100))
    for model in models:
        short = sources.spread((text for text in texts if len(text) <= 16), 180, model.name)
        spoken[f"kouji-{model.name}"] = sources.spoken(model, short, len(short))
    for name, utterances in spoken.items():
        store(work / "fake" / name, map(excerpt, utterances))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="folder to fill")
    parser.add_argument("clones", type=Path)
    parser.add_argument("corpus", type=Path, help="Mandarin speech, with train.tsv and test.tsv")
    parser.add_argument("--kokoro", type=Path, help="listing of Kokoro's speech")
    parser.add_argument("--models", type=Path, nargs="*", default=[], help="Kouji model folders")
    gather(**vars(parser.parse_args()))
