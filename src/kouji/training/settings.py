"""What to train and how: a preset, changed by a TOML file and by single settings."""

import tomllib
from collections.abc import Iterator, Mapping
from importlib import resources
from typing import Annotated, Any

import msgspec
from msgspec.structs import replace

from kouji.errors import OptionError
from kouji.files import PathLike, Record, read_text
from kouji.models.critics.discriminators import DiscriminatorConfig
from kouji.models.fastspeech2.model import FastSpeech2Config
from kouji.models.interface import Focus, Part
from kouji.models.limits import Amount, Count, Share, Whole
from kouji.models.vits.model import VitsConfig
from kouji.synthesis.model_folder import Speaking

_PRESETS = resources.files("kouji.training") / "presets"

Tree = dict[str, Any]


class Phase(Record, frozen=True):
    """A stretch of training with its own losses. Rates are multiples of the optimizer's."""

    steps: Whole
    weights: dict[str, Amount]  # of each loss
    ramps: dict[str, Count] = {}  # noqa: RUF012  Steps over which a weight rises from zero.
    rate: Amount = 1.0
    final_rate: Amount = 1.0
    hold: Share = 0.0  # of the phase, at `rate`; then a straight line to `final_rate`
    epoch_decay: Annotated[float, msgspec.Meta(gt=0, le=1)] = 1.0  # multiplies the rate each epoch
    root_decay_after: Whole = 0  # From here the rate falls as 1 / sqrt(step); 0: never.
    part: Part = "whole"
    guided_steps: Whole = 0  # on the prepared alignment, before the model searches for its own
    prior_clips: Whole = 0  # of each process's batch, decoded from the prior
    background: bool = False  # whether the decoder is spared each recording's steady noise
    timbre_swaps: Share = 0.0  # of clips with English, so that every voice learns it from them
    # In place of the run's own, for a part that is trained separately:
    batch_clips: Count | None = None  # whatever their length
    betas: tuple[Share, Share] | None = None
    weight_decay: Amount | None = None

    def rate_at(self, step: int, epoch: int = 0) -> float:
        descent = max(0.0, (step / self.steps - self.hold) / (1 - self.hold))
        rate = (self.rate + descent * (self.final_rate - self.rate)) * self.epoch_decay**epoch
        if 0 < self.root_decay_after < step:
            rate *= (self.root_decay_after / step) ** 0.5
        return rate

    def focus_at(self, step: int) -> Focus:
        return Focus(
            self.part,
            step < self.guided_steps,
            self.prior_clips,
            self.background,
            self.timbre_swaps,
        )

    def weights_at(self, step: int) -> dict[str, float]:
        return {
            name: weight * min(1.0, (step + 1) / self.ramps.get(name, 1))
            for name, weight in self.weights.items()
            if weight
        }


class OptimizerSettings(Record, frozen=True):
    rate: Amount  # of AdamW
    discriminator_rate: Amount
    betas: tuple[Share, Share]
    weight_decay: Amount
    muon_rate: Amount = 0.0  # for the matrices inside residual blocks; 0 leaves them to AdamW
    speaker_rate: Amount = 0.0  # for the speakers' embeddings, each seldom seen; 0: as `rate`
    warmup_steps: Whole = 0
    clip_norm: Amount = 0.0  # 0: gradients are not clipped


class Wav2VecSettings(Record, frozen=True):
    model: str = "TencentGameMate/chinese-wav2vec2-base"  # on the Hugging Face hub, or a folder
    layer: Count = 1
    clips: Count = 2  # of each process's batch
    samples: Annotated[int, msgspec.Meta(ge=400)] = 8192  # of each clip's segment, at 16 kHz


class Settings(Record, frozen=True):
    preset: str
    seed: Whole
    model: VitsConfig | FastSpeech2Config
    batch_frames: Count  # at most, padding included
    batch_clips: Count  # at most
    optimizer: OptimizerSettings
    phases: dict[str, Phase]  # run in order
    discriminators: Annotated[list[DiscriminatorConfig], msgspec.Meta(min_length=1)]
    discriminator_clips: Count  # of each process's batch
    checkpoint_every: Count  # steps; validation comes with each checkpoint
    average_over: Count  # steps, roughly, in the moving average of weights that is exported
    speaking: Speaking
    wav2vec: Wav2VecSettings = Wav2VecSettings()
    # Frames. If not 0, each batch is `batch_clips` clips of any length, cut or padded to this.
    batch_window: Annotated[int, msgspec.Meta(ge=0, multiple_of=16)] = 0
    keep_english: bool = True  # when a model that has it is fine-tuned on data with little
    shared_manners: dict[str, str] = {}  # noqa: RUF012  Whose manner each of these speakers has.

    def __post_init__(self) -> None:
        for name, phase in self.phases.items():
            if phase.part != "whole" and isinstance(self.model, VitsConfig):
                raise ValueError(f"phases.{name}.part: VITS can only be trained whole")
            if not any(phase.weights.values()):
                raise ValueError(f"phases.{name}.weights: some loss must have a weight")

    @property
    def total_steps(self) -> int:
        return sum(phase.steps for phase in self.phases.values())

    def phase_at(self, step: int) -> tuple[str, int]:
        """The name of the phase that `step` (from 0) falls in, and the step within it."""
        for name, phase in self.phases.items():
            if step < phase.steps:
                return name, step
            step -= phase.steps
        raise IndexError("the step is past the last phase")

    def uses(self, loss: str) -> bool:
        return any(phase.steps and phase.weights.get(loss) for phase in self.phases.values())

    def with_phones(self, phones: tuple[str, ...]) -> Settings:
        """With any of `phones` that the model lacks."""
        return replace(
            self, model=replace(self.model, phones=max(self.model.phones, phones, key=len))
        )

    def without(self, loss: str) -> Settings:
        phases = {
            name: replace(phase, weights={k: w for k, w in phase.weights.items() if k != loss})
            for name, phase in self.phases.items()
        }
        return replace(self, phases=phases)


def preset_names() -> list[str]:
    return sorted(file.name.removesuffix(".toml") for file in _PRESETS.iterdir())


def load_settings(
    preset: str,
    file: PathLike | None = None,
    changes: Mapping[str, object] | None = None,
    source: Settings | None = None,
    resumed: Settings | None = None,
) -> Settings:
    """A preset, overlaid by a TOML `file`, then by `changes` such as {"optimizer.rate": 1e-3}.

    To fine-tune, pass the settings of the `source`. Its model replaces the preset's, and the
    preset's `fine_tuning` table is laid over the rest before anything else is. The settings of
    a `resumed` run stand in for its preset, which a later version may have changed.
    """
    if preset not in preset_names():
        raise OptionError(f"no preset {preset!r}; choose from {', '.join(preset_names())}")
    tree = tomllib.loads((_PRESETS / f"{preset}.toml").read_text("utf-8"))
    fine_tuning = tree.pop("fine_tuning")
    if source and source.preset != preset:
        raise OptionError(f"a {source.preset} model cannot be fine-tuned as {preset}")
    if source:
        tree["model"] = msgspec.to_builtins(source.model)
    if resumed and resumed.preset == preset:
        tree, fine_tuning = msgspec.to_builtins(resumed), {}
    try:
        own = tomllib.loads(read_text(file)) if file else {}
    except tomllib.TOMLDecodeError as error:
        raise OptionError(f"{file} is not valid TOML: {error}") from error
    for key, value in [
        *flatten(fine_tuning if source else {}),
        *flatten(own),
        *(changes or {}).items(),
    ]:
        *parents, leaf = key.split(".")
        table = tree
        for parent in parents:
            table = table.setdefault(parent, {})
            if not isinstance(table, dict):
                raise OptionError(f"unknown setting {key}")
        table[leaf] = value
    try:
        return msgspec.convert(tree | {"preset": preset}, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise OptionError(f"bad settings: {str(error).replace('$.', '')}") from error


def parse_change(change: str) -> tuple[str, object]:
    """Split "key=value". The value is TOML, or else a plain string."""
    key, equals, value = (part.strip() for part in change.partition("="))
    if not equals:
        raise OptionError(f"a setting is written key=value, not {change!r}")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value


def flatten(tree: Tree, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each leaf with its dotted key."""
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
