"""`kouji prepare`: a corpus in, prepared data out."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate, takewhile
from pathlib import Path
from typing import NamedTuple

from joblib import Parallel, delayed

from kouji.audio.spec import ANALYSIS, USUAL, AudioSpec
from kouji.audio.spectrum import bandwidth
from kouji.corpus.aligner import Aligned, SpeakerScale, Utterance, align, train_aligner
from kouji.corpus.analysis import Analysis, analyse_file
from kouji.corpus.chain import Alignment, Chain
from kouji.corpus.layouts import Recording, read_corpus
from kouji.corpus.prepared import LEFT_OUT, Clip, Split, write_prepared
from kouji.corpus.transcripts import Spoken, transcribe
from kouji.errors import AudioError, CorpusError, TextError
from kouji.files import PathLike, write_table
from kouji.progress import track

# The aligner learns from a sample of at most this size, which bounds memory on any corpus.
_ALIGNER_FRAMES = 1_000_000
_CLIPS_FOR_SPEAKER_SCALE = 100
_WORST_SHARE = 0.02  # of clips, dropped because their audio probably differs from their text
_LEADING_FRAMES, _TRAILING_FRAMES = 6, 10  # of silence, kept at a clip's edges


class LeftOut(NamedTuple):
    recording: Recording
    reason: str


@dataclass(frozen=True)
class Preparation:
    clips: list[Clip]
    left_out: list[LeftOut]

    @property
    def hours(self) -> float:
        return sum(clip.frames for clip in self.clips) / ANALYSIS.frame_rate / 3600


class _Candidate(NamedTuple):
    recording: Recording
    syllables: list[Spoken]
    key: str
    frames: int
    bandwidth: float  # Hz


def prepare(corpus: PathLike, output: PathLike, sample_rate: int = USUAL.rate) -> Preparation:
    """Analyse and align a corpus into the folder `output`, reusing the analyses already there."""
    folder, audio = Path(output), AudioSpec.at(sample_rate)
    recordings = read_corpus(corpus)
    candidates, left_out = _analyse(recordings, folder, audio)
    aligned = _align(candidates, folder) if candidates else []

    ranked = sorted(zip(candidates, aligned, strict=True), key=lambda pair: -pair[1].misfit)
    dropped = int(_WORST_SHARE * len(ranked))
    reason = f"among the {_WORST_SHARE:.0%} of clips whose audio fits their text worst"
    left_out += [LeftOut(candidate.recording, reason) for candidate, _ in ranked[:dropped]]
    rows = [(item.origin, str(item.audio), item.text, why) for item, why in left_out]
    write_table(folder / LEFT_OUT, ["row", "audio", "text", "reason"], rows)
    if not candidates:
        first = left_out[0]
        raise CorpusError(f"no clip can be used ({first.recording.origin}: {first.reason})")

    # Keys are hashes, so this order is as good as a shuffle and the same on every machine.
    kept = sorted(ranked[dropped:], key=lambda pair: pair[0].key)
    held_out = {
        own[0].key for own in _by_speaker([pair[0] for pair in kept]).values() if len(own) > 1
    }
    clips, alignments = zip(
        *(
            _trim(
                candidate, found.alignment, "validation" if candidate.key in held_out else "train"
            )
            for candidate, found in kept
        ),
        strict=True,
    )
    write_prepared(folder, audio, list(clips), alignments)
    return Preparation(list(clips), left_out)


def _analyse(
    recordings: list[Recording], folder: Path, audio: AudioSpec
) -> tuple[list[_Candidate], list[LeftOut]]:
    """Check each recording's row, audio and text, on all cores."""
    outcomes = Parallel(-1, return_as="generator")(
        delayed(analyse_file)(recording.audio, folder, audio) for recording in recordings
    )
    usable: dict[str, _Candidate] = {}
    left_out = []
    for recording, outcome in zip(track(recordings, "Analysing"), outcomes, strict=True):
        try:
            if recording.fault:
                raise CorpusError(recording.fault)
            if isinstance(outcome, AudioError):
                raise outcome
            if outcome in usable:
                raise CorpusError(f"the same audio as {usable[outcome].recording.origin}")
            syllables = transcribe(recording)
            analysis = Analysis.load(folder, outcome)
            frames = len(analysis.pitch)
            if frames < Chain(syllables).min_frames:
                raise CorpusError(f"the audio is too short for {len(syllables)} syllables")
            filled = bandwidth(analysis.samples.astype("float32"), audio.rate)
            usable[outcome] = _Candidate(recording, syllables, outcome, frames, filled)
        except (AudioError, CorpusError, TextError) as error:
            left_out.append(LeftOut(recording, str(error)))
    return [usable[key] for key in sorted(usable)], left_out


def _by_speaker(candidates: list[_Candidate]) -> dict[str, list[_Candidate]]:
    groups = defaultdict(list)
    for candidate in candidates:
        groups[candidate.recording.speaker].append(candidate)
    return groups


def _align(candidates: list[_Candidate], folder: Path) -> list[Aligned]:
    scales = {
        speaker: SpeakerScale(Analysis.load(folder, c.key) for c in own[:_CLIPS_FOR_SPEAKER_SCALE])
        for speaker, own in _by_speaker(candidates).items()
    }

    def utterance(candidate: _Candidate) -> Utterance:
        scale = scales[candidate.recording.speaker]
        return scale.utterance(Chain(candidate.syllables), Analysis.load(folder, candidate.key))

    totals = accumulate(candidate.frames for candidate in candidates)
    sample = candidates[: len(list(takewhile(lambda total: total <= _ALIGNER_FRAMES, totals)))]
    scorer = train_aligner([utterance(candidate) for candidate in sample])
    aligned = Parallel(-1, prefer="threads", return_as="generator")(
        delayed(align)(scorer, utterance(candidate)) for candidate in candidates
    )
    return list(track(aligned, "Aligning", len(candidates)))


def _trim(candidate: _Candidate, alignment: Alignment, split: Split) -> tuple[Clip, Alignment]:
    durations = alignment.durations.copy()
    durations[[0, -1]] = durations[[0, -1]].clip(max=[_LEADING_FRAMES, _TRAILING_FRAMES])
    clip = Clip(
        name=candidate.recording.audio.stem,
        speaker=candidate.recording.speaker,
        text=candidate.recording.text,
        pinyin=" ".join(syllable.pinyin for syllable in candidate.syllables),
        split=split,
        key=candidate.key,
        first_frame=int(alignment.durations[0] - durations[0]),
        frames=int(durations.sum()),
        tokens=len(durations),
        bandwidth=candidate.bandwidth,
    )
    return clip, Alignment(alignment.tokens, durations)
