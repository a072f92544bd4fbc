from itertools import accumulate, combinations, pairwise

from hypothesis import given
from hypothesis import strategies as st

from kouji.text.dictionary import load_dictionary

# 一帆风 only opens a word.
PARTS = [*"中国人民银行长大学生一帆风顺，a", "中国", "人民", "银行", "一帆风", "大学生"]


@given(st.lists(st.sampled_from(PARTS), max_size=5).map(lambda parts: "".join(parts)[:8]))
def test_text_is_cut_into_its_likeliest_words(text):
    dictionary = load_dictionary()

    def cost(words):
        allowed = all(len(word) == 1 or word in dictionary for word in words)
        return sum(dictionary.entry(word).cost for word in words) if allowed else float("inf")

    every_way = (
        [text[start:end] for start, end in pairwise([0, *places, len(text)]) if start < end]
        for count in range(len(text) + 1)
        for places in combinations(range(1, len(text)), count)
    )
    cut = dictionary.cut(text)
    assert "".join(cut.words) == text
    assert cost(cut.words) == min(map(cost, every_way))
    assert cut.ends == list(accumulate(map(len, cut.words)))
    assert cut.readings == [pinyin for word in cut.words for pinyin in dictionary.pinyin(word)]
