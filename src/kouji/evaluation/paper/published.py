"""What the paper ran, what it found and what it concluded."""

from typing import Literal, NamedTuple

System = Literal["with loss", "without loss", "baseline"]
Measure = Literal["eer", "similarity", "seconds"]


class Trial(NamedTuple):
    """One body of synthetic speech, to be set against genuine speech."""

    system: System
    noise_scale: float
    duration_noise: float
    # The challenge's few speakers and many lines, or the earlier comparison's many speakers.
    lines: Literal["challenge", "comparison"] = "challenge"
    speed: float = 1.0
    gain: float = 0.0  # dB, on the synthetic speech alone, after the levels are matched


class Claim(NamedTuple):
    """That `measure` is higher on one trial than on another."""

    statement: str
    measure: Measure
    higher: Trial
    lower: Trial


PLAIN = Trial("without loss", 0.667, 0.8)
WITH_LOSS = Trial("with loss", 0.667, 0.8)
NOISY = Trial("with loss", 1.0, 0.3)
SUBMITTED = Trial("with loss", 0.1, 0.3)
NOISELESS = Trial("with loss", 0.0, 0.3)
UNEVEN = Trial("with loss", 0.1, 1.0)
COMPARED = PLAIN._replace(lines="comparison")
BASELINE = COMPARED._replace(system="baseline")
FASTER = SUBMITTED._replace(speed=1.25)
QUIETER = SUBMITTED._replace(gain=-20)

# RawGAT-ST's EER in the paper. For speed and volume it gives a direction but no figure.
PAPER_EER: dict[Trial, float | None] = {
    PLAIN: 0.30681,
    WITH_LOSS: 0.31819,
    NOISY: 0.20000,
    SUBMITTED: 0.34810,
    NOISELESS: 0.33000,
    UNEVEN: 0.34030,
    COMPARED: 0.33722,
    BASELINE: 0.17342,
    FASTER: None,
    QUIETER: None,
}

CLAIMS = [
    Claim("The wav2vec 2.0 loss raises the EER", "eer", WITH_LOSS, PLAIN),
    Claim("The wav2vec 2.0 loss improves speaker identity", "similarity", WITH_LOSS, PLAIN),
    Claim("VITS has a higher EER than FastSpeech 2 + HiFi-GAN", "eer", COMPARED, BASELINE),
    Claim("Noise scale 0.1 gives a higher EER than 1", "eer", SUBMITTED, NOISY),
    Claim("Noise scale 0.1 gives a higher EER than 0", "eer", SUBMITTED, NOISELESS),
    Claim("Duration noise 0.3 gives a higher EER than 1", "eer", SUBMITTED, UNEVEN),
    Claim("A larger noise scale lengthens speech", "seconds", NOISY, SUBMITTED),
    Claim("More duration noise lengthens speech", "seconds", UNEVEN, SUBMITTED),
    Claim("Faster speech raises the EER", "eer", FASTER, SUBMITTED),
    Claim("Quieter speech raises the EER", "eer", QUIETER, SUBMITTED),
]
