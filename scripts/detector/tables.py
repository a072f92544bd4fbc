"""The card's tables, as Markdown."""

SLOW_DETECTORS = "rawgat-st", "aasist"  # Set beside ours,
SLOW_SHARE = 4  # on one clip in so many.


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")
