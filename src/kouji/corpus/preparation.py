"""`kouji prepare`: a corpus in, prepared data and a report out."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from kouji.audio.spec import ANALYSIS, USUAL, AudioSpec
from kouji.corpus.cache import ClipCache
from kouji.corpus.chain import Alignment
from kouji.corpus.contents import LEFT_OUT, MANIFEST, REPORT
from kouji.corpus.cutting.gathering import gather, remove_stale_pieces
from kouji.corpus.judging import Check, Measures, Verdict, refusal
from kouji.corpus.layouts import Recording, list_recordings
from kouji.corpus.measuring import judge_all
from kouji.corpus.prepared import ALIGNMENTS, INDEX, Clip, Split, write_prepared
from kouji.corpus.report import REPORT_MARK, write_report
from kouji.corpus.whisper import WHISPER
from kouji.errors import CorpusError
from kouji.files import PathLike, write_table
from kouji.outputs import claim, has_mark, is_record, is_table

_LEFT_OUT_COLUMNS = ("row", "audio", "text", "reason")
_OUR_FILES = {
    INDEX: is_record("alignments_sha256", "clips"),
    ALIGNMENTS: has_mark('{"durations":{"dtype":"I16"'),
    LEFT_OUT: is_table(*_LEFT_OUT_COLUMNS),
    REPORT: has_mark(REPORT_MARK),
}


@dataclass(frozen=True)
class Preparation:
    clips: list[Clip]
    left_out: list[Verdict]
    unsaid: list[tuple[str, str]]  # a script's name, and words of it that no clip says
    manifest: Path | None  # if recordings were cut

    @property
    def hours(self) -> float:
        return sum(clip.frames for clip in self.clips) / ANALYSIS.frame_rate / 3600


def prepare(
    corpus: PathLike,
    output: PathLike,
    sample_rate: int = USUAL.rate,
    *,
    speaker: str | None = None,
    recogniser: str = WHISPER,
    keep: Collection[Check] = (),
) -> Preparation:
    """Cut, analyse, align and judge a corpus into the folder `output`, reusing what is there.

    `speaker` names every clip's speaker, and clips that fail only the checks in `keep` are kept.
    """
    folder, audio = Path(output), AudioSpec.at(sample_rate)
    claim(folder, _OUR_FILES, [corpus])
    recordings, unsaid, manifest = list_recordings(corpus), list[tuple[str, str]](), None
    if speaker:
        recordings = [replace(recording, speaker=speaker) for recording in recordings]
    try:
        if not all(recording.is_clip for recording in recordings):
            recordings, unsaid = gather(recordings, folder, audio, recogniser)
            manifest = folder / MANIFEST
        verdicts = judge_all(recordings, folder, audio, keep)
    finally:
        ClipCache(folder).remove_unfinished()

    left_out, refused = [verdict for verdict in verdicts if verdict.cause], refusal(verdicts)
    rows = [(row.origin, str(row.audio), row.text, reason) for row, _, _, reason in left_out]
    rows += [(script, "", words, "no clip says these words") for script, words in unsaid]
    write_table(folder / LEFT_OUT, _LEFT_OUT_COLUMNS, rows)
    write_report(folder, Path(corpus), audio, verdicts, unsaid, refused)
    if refused:
        raise CorpusError(f"{refused} (see {folder / REPORT})")

    kept = [(row, measures) for row, measures, cause, _ in verdicts if measures and not cause]
    clips = _store(kept, folder, audio)
    ClipCache(folder).keep_only({measures.key for _, measures, _, _ in verdicts if measures})
    if not manifest:
        remove_stale_pieces(folder, recordings)
    return Preparation(clips, left_out, unsaid, manifest)


def _store(kept: list[tuple[Recording, Measures]], folder: Path, audio: AudioSpec) -> list[Clip]:
    # Keys are hashes, so this order is as good as a shuffle and the same on every machine.
    kept = sorted(kept, key=lambda pair: pair[1].key)
    by_speaker = defaultdict(list)
    for recording, measures in kept:
        by_speaker[recording.speaker].append(measures.key)
    held_out = {keys[0] for keys in by_speaker.values() if len(keys) > 1}
    trimmed = [
        _trim(recording, measures, "validation" if measures.key in held_out else "train")
        for recording, measures in kept
    ]
    clips = [clip for clip, _ in trimmed]
    write_prepared(folder, audio, clips, [alignment for _, alignment in trimmed])
    return clips


def _trim(recording: Recording, measures: Measures, split: Split) -> tuple[Clip, Alignment]:
    assert measures.alignment is not None
    (tokens, whole), durations = measures.alignment, measures.alignment.trimmed()
    clip = Clip(
        name=recording.audio.stem,
        speaker=recording.speaker,
        text=recording.text,
        pinyin=" ".join(syllable.pinyin for syllable in measures.syllables),
        split=split,
        key=measures.key,
        first_frame=int(whole[0] - durations[0]),
        frames=int(durations.sum()),
        tokens=len(durations),
        bandwidth=measures.bandwidth,
    )
    return clip, Alignment(tokens, durations)
