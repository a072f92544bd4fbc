"""Speech to text, by a Whisper model from the Hugging Face hub or a folder."""

from collections.abc import Sequence

import torch

from kouji.audio import ANALYSIS_RATE, Samples
from kouji.errors import TextError
from kouji.pretrained import loading
from kouji.progress import track

WHISPER = "openai/whisper-small"
MAX_SECONDS = 30  # Whisper's window
_BATCH = 8  # clips


class Whisper:
    """Greedy decoding in a given language, with no prompt, so that nothing hints at the answer."""

    def __init__(
        self, model: str, device: torch.device | None = None, dtype: torch.dtype | None = None
    ) -> None:
        from transformers import WhisperForConditionalGeneration, WhisperProcessor

        self._device = device or torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._dtype = dtype or torch.float32
        with loading(f"the recogniser {model}", "name another, or a folder, with --recogniser"):
            self._processor = WhisperProcessor.from_pretrained(model)
            network = WhisperForConditionalGeneration.from_pretrained(model, dtype=self._dtype)
        self._network = torch.nn.Module.to(network, self._device)

    def transcribe(self, clips: Sequence[Samples], language: str = "zh") -> list[str]:
        if max(map(len, clips)) > MAX_SECONDS * ANALYSIS_RATE:
            raise TextError(f"a line takes over {MAX_SECONDS} s to say; split it")
        firsts = track(range(0, len(clips), _BATCH), "Recognising")
        batches = (self._transcribe_batch(clips[at : at + _BATCH], language) for at in firsts)
        return [text for batch in batches for text in batch]

    def _transcribe_batch(self, clips: Sequence[Samples], language: str) -> list[str]:
        inputs = self._processor(list(clips), sampling_rate=ANALYSIS_RATE, return_tensors="pt")
        # More than anyone says in the time, yet an end to the loops that Whisper falls into.
        limit = 16 + 14 * max(map(len, clips)) // ANALYSIS_RATE
        features = inputs.input_features.to(self._device, self._dtype)
        tokens = self._network.generate(
            features, language=language, task="transcribe", max_new_tokens=limit
        )
        return self._processor.batch_decode(tokens, skip_special_tokens=True)
