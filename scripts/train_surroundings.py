"""Train the encoder of a character's surroundings, surroundings.msgpack, in two CPU minutes.

It learns to guess a hidden word from the characters on either side, in the sentences of CPP dev,
g2pL train and reading_data/. Its characters start from bert-base-chinese's input embeddings.
Needs torch and transformers. Run train_polyphones.py afterwards.

    python scripts/train_surroundings.py FOLDER
"""

import argparse
from collections import Counter
from pathlib import Path

import msgspec
import torch
from huggingface_hub import hf_hub_download
from reading_sources import own_sentences, public_sentences, quantised, write_data
from safetensors import safe_open
from torch import Tensor, nn

from kouji.text.dictionary import load_dictionary
from kouji.text.normalization import normalize
from kouji.text.surroundings import FAR, NEAR, Weights, padded

TEACHER = "google-bert/bert-base-chinese"
CHARACTERS = 4200  # the commonest; the rest share one embedding
COMPONENTS = 192  # of the teacher's embeddings, from which ours are projected
SIZE, WIDTH = 64, 192
WORDS = 1500  # guessed by name; the rest are guessed by part of speech and length
EPOCHS, BATCH = 4, 512


def teacher_embeddings(counts: Counter[str]) -> tuple[str, Tensor]:
    """The characters kept, and their principal components [characters + 1, COMPONENTS]."""
    tokens = Path(hf_hub_download(TEACHER, "vocab.txt")).read_text(encoding="utf-8").split("\n")
    rows = {token: row for row, token in enumerate(tokens)} | {"A": tokens.index("a")}
    kept = [character for character, _ in counts.most_common() if character in rows][:CHARACTERS]
    with safe_open(hf_hub_download(TEACHER, "model.safetensors"), "pt") as stored:
        table = stored.get_tensor("bert.embeddings.word_embeddings.weight")
    table = nn.functional.normalize(table[[rows[token] for token in ["[UNK]", *kept]]])
    table -= table.mean(0)
    components = table @ torch.linalg.svd(table, full_matrices=False).Vh[:COMPONENTS].T
    return "".join(kept), components / components[:, :SIZE].std()


def gaps(texts: list[str], characters: str) -> tuple[Tensor, Tensor]:
    """The characters around each word [words, 2 * NEAR], and what to guess there [words]."""
    dictionary = load_dictionary()
    rows = {character: row for row, character in enumerate(characters, 1)}
    stream, spans, words = [], [], []
    for text in texts:
        start = len(stream) + FAR
        stream += [rows.get(character, 0) for character in padded(text)]
        for word in dictionary.cut(text).words:
            if len(word) < 3 and word in dictionary:
                spans.append((start, start + len(word)))
                words.append(word)
            start += len(word)
    # Polyphones are single characters, so those are named sooner than longer words.
    counts = Counter(words)
    named = set(sorted(counts, key=lambda word: -counts[word] / len(word) ** 3)[:WORDS])
    classes: dict[object, int] = {}
    keys = (word if word in named else (dictionary.entry(word).tag, len(word)) for word in words)
    targets = torch.tensor([classes.setdefault(key, len(classes)) for key in keys])
    starts, ends = torch.tensor(spans).T[:, :, None]
    places = torch.cat([starts + torch.arange(-NEAR, 0), ends + torch.arange(NEAR)], dim=1)
    return torch.tensor(stream)[places], targets


def train(texts: list[str]) -> Weights:
    torch.manual_seed(0)
    characters, components = teacher_embeddings(Counter("".join(map(padded, texts))))
    contexts, targets = gaps(texts, characters)
    projection = nn.Parameter(torch.eye(COMPONENTS, SIZE))
    hidden, output = nn.Linear(2 * NEAR * SIZE, WIDTH), nn.Linear(WIDTH, SIZE, bias=False)
    guesser = nn.Sequential(hidden, nn.ReLU(), output, nn.Linear(SIZE, int(targets.max()) + 1))
    optimiser = torch.optim.AdamW([projection, *guesser.parameters()], weight_decay=0.05)
    steps = len(targets) // BATCH
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, EPOCHS * steps, pct_start=0.05)
    for epoch in range(EPOCHS):
        total = 0.0
        for batch in torch.randperm(len(targets))[: steps * BATCH].view(steps, BATCH):
            used, places = contexts[batch].unique(return_inverse=True)
            embedded = nn.functional.embedding(places, components[used] @ projection)
            loss = nn.functional.cross_entropy(guesser(embedded.flatten(1)), targets[batch])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item()
        print(f"epoch {epoch + 1}: {total / steps:.3f} nats a word", flush=True)

    with torch.no_grad():
        # Both kinds of vector are scaled to unit length, on average, for the model that reads them.
        embeddings = components @ projection
        length = embeddings.norm(dim=1).mean()
        expected = guesser[:3](embeddings[contexts[::100]].flatten(1))
        matrices = (
            embeddings / length,
            torch.cat([hidden.weight.T * length, hidden.bias[None]]),
            output.weight.T / expected.norm(dim=1).mean(),
        )
    return Weights(characters, *(quantised(matrix.numpy()) for matrix in matrices))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds cpp/ and g2pl/")
    sentences = [
        *public_sentences(parser.parse_args().folder, ["cpp/dev", "g2pl/train"]),
        *own_sentences(),
    ]
    texts = [normalize(text).text for text in dict.fromkeys(each.text for each in sentences)]
    write_data("surroundings.msgpack", msgspec.msgpack.encode(train(texts)))
