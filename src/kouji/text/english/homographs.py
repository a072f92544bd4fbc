"""Words with two pronunciations, told apart by the words beside them."""

import re

from kouji.text.english.arpabet import Phones, with_ed, with_s
from kouji.text.english.dictionary import own_words

_MODAL = (
    r"to|will|would|can|cannot|could|shall|should|may|might|must|do|does|did|please|let's"
    r"|let (?:me|us|him|her|them|it)|\w+'ll|(?:do|does|did|wo|ca|could|would|should|must)n't"
)
_ADVERB = r"(?: (?:not|never|also|just|still|always|often|ever|already|all|now|\w+ly))?"
_BE = r"am|is|are|was|were|be|been|being|\w+'re|i'm|(?:is|are|was|were)n't|it's"
_HAVE = r"have|has|had|having|\w+'ve|(?:have|has|had)n't"
_PERSON = "i|you|we|they|he|she|it"
_OBJECT = "the|a|an|my|your|his|her|its|our|their|this|these|those|it|them|me|us|him"
_DETERMINER = "the|a|an|my|your|his|her|its|our|their|no|any|some|each|every|of|new"


def _cue(pattern: str) -> re.Pattern[str]:
    """A pattern for a phrase in which _ stands for the word itself."""
    return re.compile(rf"(?<![\w'])(?:{pattern})(?![\w'])")


_VERB = _cue(
    rf"(?:{_MODAL})(?: (?:{_PERSON}))?{_ADVERB} _|(?:i|you|we|they|he|she|who|people){_ADVERB} _"
    rf"|_ (?:{_OBJECT})"
)
_VERB_IN_S = _cue(rf"(?:he|she|it|who|that|which){_ADVERB} _|_ (?:{_OBJECT})")
_NOUN = _cue(rf"(?:{_DETERMINER}) _")
# Where these match, a word has its other pronunciation whatever its part of speech.
_SPECIAL = {
    "read": _cue(
        rf"(?:{_HAVE})(?: (?:{_PERSON}))?{_ADVERB} _|(?:{_BE}|well|widely){_ADVERB} _"
        rf"|(?<!does )(?<!did )(?<!can )(?<!will )(?:he|she){_ADVERB} _"
        r"|(?<!to )_ .*(?:yesterday|ago|last (?:night|week|month|year))"
    ),
    "lead": _cue(
        r"(?:of|contains?) _$|_ (?:poisoning|paint|pipes?|acid|pencils?|free|levels?|exposure)"
    ),
    "used": _cue(rf"(?:{_PERSON}|there|get|got|getting|i'm|who|that) _ to"),
    "tear": _cue(rf"(?:{_MODAL}|wear and) _|_ (?:{_OBJECT}|up|down|off|apart|open)"),
    "bow": _cue(r"_ (?:tie|and arrows?)"),
    "bass": _cue(r"(?:sea|striped) _"),
    "resume": _cue(rf"(?:{_DETERMINER}) _"),
    "wound": _cue(r"_ (?:up|down|around)"),
    "polish": _cue(r"(?:in|speaks?|is) _$|_ (?:people|language|government|city)"),
}
_ALSO_A_VERB = {
    "live": _cue(r"_ (?:in|with|here|there|alone|near|without|together|longer|forever)|long _"),
    "lives": _cue(r"_ (?:in|with|here|there|alone|near|on|at|next)"),
    "use": _cue(r"^_ \w+|and _"),
    "close": _cue(r"^_$|_ (?:all|down)|and _"),
}
_NOT_A_VERB = _cue(rf"(?:{_BE}|go|goes|went|so|too|very) _")


def homograph(words: list[str], index: int) -> Phones | None:
    """The phones of a word of a phrase in lower case, if they depend on its place there."""
    word, usual, other = words[index], own_words()["usual"], own_words()["other"]
    stem = word if word in usual else word.removesuffix("s")
    if stem not in usual:
        verb = next((w for w in (word[:-1], word[:-2]) if w in other and w not in _SPECIAL), None)
        return with_ed(other[verb]) if verb and word.endswith("ed") else None
    near = " ".join([*words[max(index - 3, 0) : index], "_", *words[index + 1 : index + 9]])
    if stem in _SPECIAL:
        chosen = word != "reads" and bool(_SPECIAL[stem].search(near))
    elif _NOUN.search(near) or _NOT_A_VERB.search(near):
        chosen = False
    else:
        cues = [_VERB_IN_S if word.endswith("s") else _VERB, _ALSO_A_VERB.get(word)]
        chosen = any(cue.search(near) for cue in cues if cue)
    phones = (other if chosen else usual)[stem]
    return phones if stem == word else with_s(phones)
