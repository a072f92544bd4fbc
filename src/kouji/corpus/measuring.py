"""Analyse, align and judge each row of a corpus."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from kouji.audio.spec import AudioSpec
from kouji.audio.spectrum import bandwidth
from kouji.corpus.aligner import Scores, SpeakerScale, align, bundled_network
from kouji.corpus.analysis import Analysis, analyse_files
from kouji.corpus.chain import Chain
from kouji.corpus.judging import Cause, Check, Measures, Verdict, fits_at_all, judge
from kouji.corpus.layouts import Recording
from kouji.corpus.sound import signal_to_noise
from kouji.corpus.transcripts import Spoken, transcribe
from kouji.errors import AudioError, CorpusError, TextError
from kouji.progress import track

_SHIFTS = (1, -1, 2, -2)  # rows at which to look for the text of a clip that does not say its own


def judge_all(
    recordings: Sequence[Recording], folder: Path, audio: AudioSpec, keep: Collection[Check]
) -> list[Verdict]:
    """A verdict on each recording, in order, with its analysis stored under `folder`."""
    keys, transcripts, verdicts = _analyse(recordings, folder, audio)
    by_speaker = defaultdict(list)
    for row, key in keys.items():
        by_speaker[recordings[row].speaker].append(key)
    scales = {speaker: SpeakerScale.of(folder, own) for speaker, own in by_speaker.items()}
    network = bundled_network()

    def verdict_on(row: int) -> Verdict:
        analysis = Analysis.load(folder, keys[row])
        scores = network.score(scales[recordings[row].speaker].features(analysis))
        alignment, fit = align(scores, Chain(transcripts[row]))
        samples = analysis.samples.astype(np.float32)
        measures = Measures(
            key=keys[row],
            syllables=transcripts[row],
            signal_to_noise=signal_to_noise(samples, audio.rate),
            clipped=analysis.clipped.item(),
            bandwidth=bandwidth(samples, audio.rate),
            fit=fit,
            alignment=alignment,
            shift=0 if fits_at_all(fit) else _shift(scores, row, transcripts),
        )
        return judge(recordings[row], measures, keep)

    judged = Parallel(-1, prefer="threads", return_as="generator")(map(delayed(verdict_on), keys))
    verdicts |= zip(keys, track(judged, "Aligning", len(keys)), strict=True)
    return [verdicts[row] for row in range(len(recordings))]


def _analyse(
    recordings: Sequence[Recording], folder: Path, audio: AudioSpec
) -> tuple[dict[int, str], dict[int, list[Spoken]], dict[int, Verdict]]:
    """By row: the usable ones' keys and syllables, and the verdicts on the others."""
    keys: dict[int, str] = {}
    first_rows: dict[str, int] = {}
    transcripts, verdicts = {}, {}
    outcomes = analyse_files([row.audio for row in recordings if not row.fault], folder, audio)
    for row, recording in enumerate(track(recordings, "Analysing")):
        cause: Cause = "unusable"
        try:
            if recording.fault:
                raise CorpusError(recording.fault)
            if isinstance(key := next(outcomes), AudioError):
                raise key
            if key in first_rows:
                raise CorpusError(f"the same audio as {recordings[first_rows[key]].origin}")
            if recording.scripts and not (recording.text or recording.pinyin):
                cause = "unscripted"
                raise CorpusError("its words are not in the script; write them in the manifest")
            transcripts[row], keys[row], first_rows[key] = transcribe(recording), key, row
        except (AudioError, CorpusError, TextError) as error:
            verdicts[row] = Verdict(recording, None, cause, str(error))
    return keys, transcripts, verdicts


def _shift(scores: Scores, row: int, transcripts: dict[int, list[Spoken]]) -> int:
    for shift in _SHIFTS:
        if (other := transcripts.get(row + shift)) and fits_at_all(align(scores, Chain(other))[1]):
            return shift
    return 0
