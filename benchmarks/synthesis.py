"""Text to samples on one thread, beside piper in the same run; and `kouji say` from a cold start.

python benchmarks/synthesis.py
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import onnxruntime
from huggingface_hub import hf_hub_download
from piper_tts import PiperVoice

import kouji

PIPER = "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
ROUNDS = 5
MANDARIN = Path(__file__).with_name("sentences.txt").read_text("utf-8").split()
ENGLISH = [
    "The weather is fine today, so let us walk in the park.",
    "Could you tell me the way to the station?",
    "The meeting has moved to the afternoon; please tell everyone.",
    "There are still eggs and tomatoes in the fridge.",
    "The battery is low, so please charge it soon.",
    "We must finish this task by the end of the month.",
    "Researchers found that enough sleep improves memory.",
    "Your order has been sent and should arrive on Friday.",
]
# A bare interpreter starts the command, because Linux counts a parent's memory against its child.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""

Speaker = Callable[[str], float]  # says a text and returns the seconds of audio


def load_piper() -> Speaker:
    model = hf_hub_download(*PIPER)
    voice = PiperVoice.load(model, hf_hub_download(PIPER[0], f"{PIPER[1]}.json"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    voice.session = onnxruntime.InferenceSession(model, options)
    return lambda text: sum(
        len(c.audio_float_array) / c.sample_rate for c in voice.synthesize(text)
    )


def times_real_time(speaker: Speaker, texts: list[str]) -> float:
    start = time.perf_counter()
    return sum(map(speaker, texts)) / (time.perf_counter() - start)


def compare_with_piper() -> None:
    synthesizer, piper = kouji.Synthesizer(threads=1), load_piper()

    def ours(text: str) -> float:
        return synthesizer.speak(text).seconds

    inputs = {
        "two syllables": (
            ["你好。", "谢谢。", "再见。"] * 10,
            ["Hello.", "Thank you.", "Goodbye."],
        ),
        "a sentence": (MANDARIN, ENGLISH),
        "a paragraph": (["".join(MANDARIN)], [" ".join(ENGLISH)]),
    }
    ours(MANDARIN[0]), piper(ENGLISH[0])
    print(f"{'Times real time':16} {'Kouji':>6} {'piper':>6} {'ratio':>6}")
    for name, (mandarin, english) in inputs.items():
        # Alternating, so that a change in the machine's load falls on both.
        rounds = [
            (times_real_time(ours, mandarin), times_real_time(piper, english))
            for _ in range(ROUNDS)
        ]
        own, peer = map(statistics.median, zip(*rounds, strict=True))
        print(f"{name:16} {own:6.0f} {peer:6.1f} {own / peer:6.1f}")


def time_the_command() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "kouji", "say", MANDARIN[0], "-o", f"{folder}/a.wav"]
        launch = [sys.executable, "-S", "-c", LAUNCHER, *command]
        runs = [subprocess.check_output(launch).split() for _ in range(ROUNDS)]
    seconds, peak = (statistics.median(map(float, column)) for column in zip(*runs, strict=True))
    megabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(
        f"kouji say, one sentence: {seconds:.2f} s from process start, {megabytes:.0f} MB at most"
    )


if __name__ == "__main__":
    compare_with_piper()
    if os.name == "posix":
        time_the_command()
