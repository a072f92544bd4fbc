import numpy as np
import pytest
import torch

import kouji
from kouji.corpus.pitch import track_pitch
from kouji.documents.utterances import Utterance
from kouji.models.vits import intonation
from kouji.synthesis.script import write_script


def tokens_of(text):
    return torch.tensor([write_script(Utterance(list(kouji.read(text).syllables), None)).tokens])


@pytest.mark.parametrize(
    "text",
    [
        "你好。",
        "他明天就出发。",
        "太好了！",
        "你是谁？",
        "这要多少钱？",
        "你去不去？",
        "Where is it?",
    ],
)
def test_statements_and_open_questions_are_left_alone(text):
    tokens = tokens_of(text)
    durations = torch.full(tokens.shape[:2], 9)
    assert not intonation.bends(tokens).any()
    assert intonation.stretched(durations, tokens).equal(durations)


@pytest.mark.parametrize(
    "text",
    [
        "他明天就出发？",
        "好？",
        "要吃点什么吗？",
        "他几乎没睡？",
        "Is that what you want?",
        "妈",
        "麻",
        "马",
        "骂",
    ],
)
def test_a_bend_never_jumps_between_tokens(text):
    bends = intonation.bends(tokens_of(text))
    starts, ends = (intonation.ratio(bends, torch.tensor(along)) for along in (0.0, 1.0))
    assert bends.any()
    torch.testing.assert_close(ends[:, :-1], starts[:, 1:])


@pytest.mark.parametrize(
    ("text", "bare"),
    [
        *((text, True) for text in ("他走了？", "你找妈妈？", "这是马？", "好？", "I?")),
        *((text, False) for text in ("他走了吗？", "好吗？", "是他吧？", "我的伞呢？")),
    ],
)
def test_the_rule_for_bare_questions_leaves_particles_to_the_model(text, bare):
    assert intonation.bends(tokens_of(text), ["bare_questions"]).any() == bare


@pytest.fixture(scope="module")
def contour():
    """The bundled voice's voiced pitch on a text, in semitones."""
    synthesizer = kouji.Synthesizer()

    def track(text):
        pitch = track_pitch(synthesizer.speak(text, seed=0).samples, synthesizer.description.audio)
        return 12 * np.log2(pitch.hertz[pitch.voiced])

    return track


def test_a_question_ends_higher_than_its_statement(contour):
    asked, stated = contour("他明天就开张？"), contour("他明天就开张。")
    assert abs(np.median(asked[:10]) - np.median(stated[:10])) < 1
    assert np.median(asked[-10:]) - np.median(stated[-10:]) > 1.5


@pytest.mark.parametrize(
    "words",
    [
        "这是你的笔",
        "他已经到了",
        pytest.param(
            "你要去上课",
            marks=pytest.mark.xfail(reason="After a fourth tone, 吗 is only a semitone higher"),
        ),
    ],
)
def test_a_question_with_a_particle_ends_higher_than_its_statement(contour, words):
    asked, stated = contour(f"{words}吗？"), contour(f"{words}。")
    assert np.median(asked[-3:]) - np.median(stated[-3:]) > 1.5


def test_lone_syllables_have_their_whole_tones(contour):
    level, rising, dipping, falling = map(contour, "衣姨椅意")
    assert level.min() - max(rising.min(), dipping.min()) > 3
    assert rising[-3:].mean() - rising.min() > 4
    assert falling.max() - falling[-3:].mean() > 5


def test_a_lone_first_tone_is_level(contour):
    assert np.ptp(contour("衣")[2:-2]) < 2.5


def test_a_lone_third_tone_dips(contour):
    dipping = contour("椅")
    assert min(dipping[0], dipping[-1]) - dipping.min() > 2
