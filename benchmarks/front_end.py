"""How correctly and how fast the front end reads, beside pypinyin, g2pM and wetext.

    python benchmarks/front_end.py [--peers] [pronunciation] [normalisation] [speed]
    python benchmarks/front_end.py --cases FILE... [--quiet]

A file of cases is tab-separated, under a header: "kind, input, accepted" for readings written
out, or "kind, sentence, index, accepted" for the spoken pinyin of one character. "|" separates
the accepted answers, and "\\n" in an input is a line break.

The rest takes about 15 CPU seconds, or two minutes with --peers. wetext is measured if installed.
"""

import argparse
import importlib.util
import re
import statistics
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise, starmap
from pathlib import Path

from rapidfuzz.distance import Levenshtein
from reference_data import shared_folder

from kouji.files import read_text
from kouji.text import Boundary, Syllable, read, read_pieces
from kouji.text.pinyin import numbered

Reader = Callable[[str], list[Syllable]]
SAME_CONVENTION = str.maketrans("两幺至", "二一到")
# The mergers of regional accents: zh and z, n or r and l, f and h, -ng and -n, er and e.
ACCENTS = {"(?<=[zcs])h": "", "^[nr]": "l", "^f": "h", "ng": "n", r"r(?=\d)": ""}
STARTUP = """
import time
import numpy, onnxruntime  # Synthesis needs these in any case.
start = time.process_time()
from kouji.text import read
read("我还得在2026年3月8日去银行。")
print(time.process_time() - start)
"""


def rows(name: str) -> list[list[str]]:
    lines = (shared_folder() / "text" / name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines]


def pypinyin_readings(text: str) -> list[str]:
    from pypinyin import Style, lazy_pinyin

    return lazy_pinyin(text, Style.TONE3, errors=lambda run: [""] * len(run))


def g2pm_readings(text: str) -> list[str]:
    from kouji.text.g2pm import paper_readings

    return paper_readings(text)


def peer(readings: Callable[[str], list[str]]) -> Reader:
    """A peer's readings with simple sandhi added, as it has none of its own."""

    def syllables(text: str) -> list[Syllable]:
        said = [
            Syllable(text[index], pinyin, pinyin, index, index + 1, Boundary.WORD)
            for index, listed in enumerate(readings(text))
            if (pinyin := listed and numbered(listed))
        ]
        for this, following in pairwise(said):
            tone = following.citation[-1]
            if this.citation[-1] == tone == "3" or (this.character in "一不" and tone == "4"):
                this.pinyin = f"{this.citation[:-1]}2"
            elif this.character == "一":
                this.pinyin = "yi4"
        return said

    return syllables


def polyphone_accuracy(reader: Reader, name: str) -> float:
    correct = []
    for (marked,), (label,) in zip(rows(f"{name}.sent"), rows(f"{name}.lb"), strict=True):
        target = marked.index("▁")
        said = [s.citation for s in reader(marked.replace("▁", "")) if s.start == target]
        correct.append(said == [numbered(label)])
    return statistics.mean(correct)


def spoken_as_in_aishell(reader: Reader) -> Iterator[tuple[list[str], list[str]]]:
    """A reader's syllables and the speaker's, with each erhua as part of its syllable."""
    for _, text, pinyin in rows("aishell3.tsv"):
        said: list[str] = []
        for syllable in reader(text):
            if syllable.pinyin == "r5" and said:
                said[-1] = f"{said[-1][:-1]}r{said[-1][-1]}"
            else:
                said.append(syllable.pinyin)
        yield said, pinyin.split()


def syllable_error_rate(reader: Reader) -> float:
    """Edit distance on toned syllables."""
    pairs = list(spoken_as_in_aishell(reader))
    return sum(starmap(Levenshtein.distance, pairs)) / sum(len(heard) for _, heard in pairs)


def kind_of_difference(said: str, heard: str) -> str:
    if said[:-1] == heard[:-1]:
        tones = {said[-1], heard[-1]}
        return "neutral tone" if "5" in tones else "tone 2 or 3" if tones == {"2", "3"} else "other"
    for sound, merged in ACCENTS.items():
        said, heard = (re.sub(sound, merged, syllable) for syllable in (said, heard))
    return "accent" if said == heard else "other"


def differences_from_speakers(reader: Reader) -> str:
    """The parts of the syllable error rate."""
    kinds, total = Counter(), 0
    for said, heard in spoken_as_in_aishell(reader):
        total += len(heard)
        for edit, ours, theirs in Levenshtein.editops(said, heard):
            same_place = edit == "replace"
            kinds[kind_of_difference(said[ours], heard[theirs]) if same_place else "other"] += 1
    return ", ".join(f"{kind} {count / total:.2%}" for kind, count in kinds.most_common())


def pronunciation(peers: bool) -> None:
    readers: dict[str, Reader] = {"kouji": lambda text: read(text).syllables}
    if peers:
        readers |= {"pypinyin": peer(pypinyin_readings), "g2pM": peer(g2pm_readings)}
    print("| | CPP test | g2pL dev | AISHELL-3 syllable error |")
    for name, reader in readers.items():
        cpp, g2pl = polyphone_accuracy(reader, "cpp/test"), polyphone_accuracy(reader, "g2pl/dev")
        print(f"| {name} | {cpp:.2%} | {g2pl:.2%} | {syllable_error_rate(reader):.2%} |")
    print("kouji against AISHELL-3:", differences_from_speakers(readers["kouji"]))


@cache
def wetext() -> Callable[[str], str] | None:
    if not importlib.util.find_spec("wetext"):
        print("wetext is not installed, and is left out")
        return None
    from wetext import Normalizer

    return Normalizer(lang="zh", operator="tn").normalize


def merged(text: str) -> str:
    return "".join(filter(str.isalnum, text)).translate(SAME_CONVENTION).lower()


def normalisation(peers: bool) -> None:
    normalisers: dict[str, Callable[[str], str]] = {"kouji": lambda text: read(text).text}
    if peers and (other := wetext()):
        normalisers["wetext"] = other
    names = ["wetextprocessing", "paddlespeech", "nemo"]
    print("| |", " | ".join(names), "|")
    for system, normalise in normalisers.items():
        scores = [
            statistics.mean(merged(normalise(text)) == merged(expected) for text, expected in pairs)
            for pairs in (rows(f"tn/{name}.tsv") for name in names)
        ]
        print(f"| {system} |", " | ".join(f"{score:.1%}" for score in scores), "|")


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).upper()


def answer_to(case: list[str]) -> tuple[str, list[str]]:
    """What Kouji says for a row of a file of cases, and what would be accepted."""
    _, text, *index, accepted = case
    reading = read(text.replace("\\n", "\n"))
    if not index:
        return letters(reading.text), [letters(answer) for answer in accepted.split("|")]
    said = [s.pinyin for s in reading.syllables if s.start <= int(index[0]) < s.end]
    return " ".join(said), accepted.split("|")


def score_cases(path: Path, quiet: bool) -> None:
    cases = [line.split("\t") for line in read_text(path).splitlines() if "\t" in line]
    results = defaultdict(list)
    for case in cases[cases[0][0] == "kind" :]:
        said, accepted = answer_to(case)
        results[case[0]].append(said in accepted)
        if said not in accepted and not quiet:
            print(*case[:-1], f"said {said}", f"not {accepted[0]}", sep="\t")
    missed = [f"{kind} {each.count(False)}" for kind, each in results.items() if not all(each)]
    correct = [result for each in results.values() for result in each]
    print(f"{path.name}: {sum(correct)} of {len(correct)} right ({statistics.mean(correct):.1%})")
    print("missed:", ", ".join(missed) or "none")


def cpu_seconds(function: Callable[[str], object], texts: list[str]) -> float:
    start = time.process_time()
    for text in texts:
        function(text)
    return time.process_time() - start


def speed(peers: bool) -> None:
    def unmarked(name: str) -> list[str]:
        return [row[0].replace("▁", "") for row in rows(name)]

    corpora = {
        "everyday": unmarked("sentences.txt") * 20,
        # Not sentences that the model learnt from, of which it is sure sooner.
        "web": unmarked("g2pl/dev.sent")[::11],
        "Wikipedia": unmarked("cpp/test.sent")[::10],
    }
    systems: dict[str, Callable[[str], object]] = {"kouji": read}
    if peers:
        systems |= {"pypinyin": pypinyin_readings, "g2pM": g2pm_readings}
        systems |= {"wetext": other} if (other := wetext()) else {}
    print("| characters a CPU second, a sentence a call |", " | ".join(corpora), "|")
    for name, system in systems.items():
        rates = [
            sum(map(len, texts)) / statistics.median(cpu_seconds(system, texts) for _ in range(3))
            for texts in corpora.values()
        ]
        print(f"| {name} |", " | ".join(f"{rate:,.0f}" for rate in rates), "|")

    page = "".join(corpora["web"])[:10_000]
    for text in (page, page * 20):
        whole = cpu_seconds(read, [text])
        first = cpu_seconds(lambda text: next(read_pieces(text)), [text])
        print(f"{len(text):,} characters at once: {whole:.2f} s; first piece {1000 * first:.1f} ms")
    runs = [subprocess.check_output([sys.executable, "-c", STARTUP]) for _ in range(5)]
    seconds = statistics.median(map(float, runs))
    print(f"import and first sentence in a new process: {seconds:.2f} CPU s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (pronunciation, normalisation, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("--cases", nargs="+", type=Path, default=[], help="files to score")
    parser.add_argument("--quiet", action="store_true", help="do not list the cases missed")
    options = parser.parse_args()
    for path in options.cases:
        score_cases(path, options.quiet)
    for chosen in options.parts or ([] if options.cases else parts):
        parts[chosen](options.peers)
