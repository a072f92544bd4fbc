"""Train the letter-to-sound model on the bundled CMU dictionary, and score it on held-out words.

python scripts/train_english_spelling.py           # a few minutes on one core
python scripts/train_english_spelling.py --score   # only score the bundled model
"""

import math
import re
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from io import BytesIO

import jiwer
import numpy as np
import torch
from reading_sources import write_data
from torch import nn

from kouji.text.dictionary import read_data
from kouji.text.english import spelling
from kouji.text.english.arpabet import Phones
from kouji.text.english.derivation import derive
from kouji.text.english.spelling import EDGE, FIRST_CHOICE, HISTORY, REACH, STRESSED, UNSTRESSED
from kouji.text.transliteration import guess_phones
from kouji.training.hardware import has_fast_bfloat16

HELD_OUT = 50  # one word in so many
RAREST_CHOICE = 20  # uses
EMBEDDING, WIDTHS = 24, (512, 384)
EPOCHS, BATCH, LEARNING_RATE = 10, 1024, 4e-3

Words = dict[str, Phones]
Costs = dict[tuple[str, Phones], float]  # of a letter making these phones, stress aside


def split_dictionary() -> tuple[Words, Words]:
    rows = map(str.split, read_data("english.txt.gz").decode().splitlines())
    train, held_out = {}, {}
    for word, *phones in rows:
        if word.isalpha():
            (train if zlib.crc32(word.encode()) % HELD_OUT else held_out)[word] = tuple(phones)
    return train, held_out


def unstressed(phones: Phones) -> Phones:
    return tuple(phone.rstrip("012") for phone in phones)


def align(word: str, phones: Phones, costs: Costs) -> list[Phones] | None:
    """The cheapest sharing of the phones among the letters, at most two to each."""
    plain = unstressed(phones)
    paths: dict[int, tuple[float, list[Phones]]] = {0: (0.0, [])}  # by phones used
    for letter in word:
        longer: dict[int, tuple[float, list[Phones]]] = {}
        for start, (cost, path) in paths.items():
            for end in range(start, min(start + 2, len(phones)) + 1):
                total = cost + costs.get((letter, plain[start:end]), 8.0 + 2 * (end - start))
                if total < longer.get(end, (math.inf,))[0]:
                    longer[end] = total, [*path, phones[start:end]]
        # A slight reward for sounding early settles ties, as between the two letters of "ll".
        paths = {end: (cost - 1e-4 * end, path) for end, (cost, path) in longer.items()}
    return paths[len(phones)][1] if len(phones) in paths else None


def learn_costs(words: Words) -> Costs:
    """Viterbi training on a sample, starting from the words that have a phone for each letter."""
    sample = list(words.items())[::25]
    aligned = [(w, [(p,) for p in phones]) for w, phones in sample if len(w) == len(phones)]
    for _ in range(4):
        counts: dict[str, Counter[Phones]] = defaultdict(Counter)
        for word, choices in aligned:
            for letter, choice in zip(word, choices, strict=True):
                counts[letter][unstressed(choice)] += 1
        costs = {(letter, ()): 3.0 for letter in counts} | {
            (letter, choice): math.log(seen.total() / count)
            for letter, seen in counts.items()
            for choice, count in seen.items()
        }
        aligned = [(w, found) for w, phones in sample if (found := align(w, phones, costs))]
    return costs


def examples(words: Words) -> tuple[torch.Tensor, torch.Tensor, list[Phones]]:
    """[letters, inputs], the index of each letter's choice, and the choices."""
    costs = learn_costs(words)
    aligned = {w: found for w, phones in words.items() if (found := align(w, phones, costs))}
    uses = Counter(choice for found in aligned.values() for choice in found)
    choices = sorted(choice for choice, count in uses.items() if count >= RAREST_CHOICE)
    index_of = {choice: index for index, choice in enumerate(choices)}
    windows, states, targets = [], [], []
    for word, found in aligned.items():
        if "".join(words[word]).count("1") != 1 or not all(c in index_of for c in found):
            continue
        history, stress = [EDGE] * HISTORY, UNSTRESSED
        windows.append(spelling.letter_windows(word)[::-1])
        for choice in reversed(found):
            states.append([*history[:HISTORY], stress])
            targets.append(index_of[choice])
            history.insert(0, FIRST_CHOICE + index_of[choice])
            stress = STRESSED if "1" in "".join(choice) else stress
    inputs = np.hstack([np.concatenate(windows), states])
    return torch.from_numpy(inputs), torch.tensor(targets), choices


def fit(inputs: torch.Tensor, targets: torch.Tensor, choices: int) -> nn.Sequential:
    torch.manual_seed(0)
    network = nn.Sequential(
        nn.Embedding(FIRST_CHOICE + choices, EMBEDDING),
        nn.Flatten(),
        nn.Linear(EMBEDDING * (2 * REACH + HISTORY + 2), WIDTHS[0]),
        nn.ReLU(),
        nn.Linear(*WIDTHS),
        nn.ReLU(),
        nn.Linear(WIDTHS[1], choices),
    )
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.15, fused=True)
    steps = EPOCHS * math.ceil(len(inputs) / BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, steps, pct_start=0.1)
    for epoch in range(EPOCHS):
        for batch in torch.randperm(len(inputs)).split(BATCH):
            with torch.autocast("cpu", enabled=has_fast_bfloat16(torch.device("cpu"))):
                loss = nn.functional.cross_entropy(network(inputs[batch]), targets[batch])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
        print(f"epoch {epoch + 1}: loss {loss.item():.3f}", flush=True)
    return network.requires_grad_(False)


def stored(network: nn.Sequential, choices: list[Phones]) -> bytes:
    """With each weight in 8 bits, and a scale for each output."""
    arrays = {"choices": [" ".join(c) for c in choices], "embedding": network[0].weight.numpy()}
    for n, layer in enumerate(network[2::2]):
        weight = layer.weight.numpy().T
        arrays[f"scale{n}"] = scale = np.abs(weight).max(axis=0) / 127
        arrays[f"weight{n}"] = np.round(weight / scale).astype(np.int8)
        arrays[f"bias{n}"] = layer.bias.numpy()
    np.savez(buffer := BytesIO(), **arrays)
    return buffer.getvalue()


def score(train: Words, held_out: Words) -> None:
    modelled = {word: spelling.load_spelling_model().phones(word) or () for word in held_out}
    methods: dict[str, Callable[[str], Phones]] = {
        "rules of thumb": lambda word: tuple(guess_phones(word)),
        "model": modelled.__getitem__,
        "known parts, else model": lambda word: derive(word, train.get) or modelled[word],
    }
    print(f"{len(held_out)} held-out words: phone error, words right, and with the primary stress")
    for name, method in methods.items():
        sides = [[" ".join(phones) for phones in held_out.values()]]
        sides.append([" ".join(method(word)) for word in held_out])
        plain, stressed = (
            [[re.sub(marks, "", word) for word in side] for side in sides]
            for marks in ("[012]", "[02]")
        )
        right = [np.mean(np.equal(*pair)) for pair in (plain, stressed)]
        print(f"{name:24} {jiwer.wer(*plain):6.1%} {right[0]:6.1%} {right[1]:6.1%}")


if __name__ == "__main__":
    train, held_out = split_dictionary()
    if "--score" not in sys.argv:
        inputs, targets, choices = examples(train)
        write_data(spelling.FILE, stored(fit(inputs, targets, len(choices)), choices))
    score(train, held_out)
