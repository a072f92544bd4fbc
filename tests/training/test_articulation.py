import pytest
import torch

from kouji.corpus.prepared import PreparedData
from kouji.models.critics.phone_recogniser import PhoneRecogniser
from kouji.models.interface import Batch, Focus, Labelled
from kouji.models.layers.frames import tokens_by_frame
from kouji.models.signal.background import background_like
from kouji.text.phones import PHONES
from kouji.training.batches import collate
from kouji.training.process_group import join_group
from kouji.training.settings import load_settings
from kouji.training.trainer import Trainer


@pytest.fixture(scope="module")
def batch(prepared):
    data = PreparedData(prepared, load_settings("swift").model.audio)
    return collate([data[clip] for clip in range(4)], torch.device("cpu"))


def test_the_phone_recogniser_learns_which_phones_were_said(batch):
    torch.manual_seed(0)
    phone_recogniser = PhoneRecogniser(load_settings("swift").model)
    said = Labelled(batch.samples, tokens_by_frame(batch), batch.frame_mask)
    optimizer = torch.optim.Adam(phone_recogniser.parameters(), 3e-3)
    for _ in range(25):
        optimizer.zero_grad()
        phone_recogniser(said)["phones"].value.backward()
        optimizer.step()
    other = said._replace(samples=said.samples.roll(1, 0))
    right, wrong = (phone_recogniser.eval()(speech)["phones"].value for speech in (said, other))
    assert right < 0.3 * wrong


@pytest.mark.parametrize("prior_clips", [0, 2])
def test_only_decoding_from_the_prior_lets_the_phone_recogniser_reach_the_text_encoder(
    batch, tiny_swift, prior_clips
):
    model = load_settings("swift", changes=tiny_swift).model.build(2)
    output = model(batch, Focus(prior_clips=prior_clips))
    assert (len(output.spoken.samples), len(output.generated)) == (4, 4 - prior_clips)
    PhoneRecogniser(model.config)(output.spoken)["phones"].value.backward()
    assert (model.text_encoder.phones.weight.grad is not None) == bool(prior_clips)


def test_the_background_is_each_clips_noise_without_its_speech_or_padding():
    torch.manual_seed(0)
    levels = torch.tensor([[0.001], [0.01]])
    samples = levels * torch.randn(2, 64 * 256)
    samples[:, 12 * 256 : 50 * 256] += 0.2 * torch.arange(38 * 256).mul(0.1).sin()
    samples[:, 50 * 256 :] = 0
    mask = (torch.arange(64) < 50).float().expand(2, -1).unsqueeze(-1)
    found = background_like(samples, mask, 8192).std(1, keepdim=True) / levels
    assert ((found > 1) & (found < 1.4)).all()


@pytest.mark.parametrize("english", [False, True])
def test_timbres_are_swapped_only_in_the_prior_of_clips_with_english(batch, tiny_swift, english):
    settings = load_settings("swift", changes=tiny_swift).with_phones(PHONES)
    model, tokens = settings.model.build(50).eval(), batch.tokens.clone()
    if english:
        tokens[:, 1, 0] = len(PHONES) - 1
    usual, swapped = [], []
    for losses, share in ((usual, 0.0), (swapped, 0.99)):
        torch.manual_seed(0)
        means = model(batch._replace(tokens=tokens), Focus(timbre_swaps=share)).means
        losses += [means["kl"].value, means["pitch"].value]
    assert (usual[0] != swapped[0]) == english
    assert usual[1] == swapped[1]


def test_a_batch_too_small_to_decode_from_the_prior_is_still_learnt_from(batch, tiny_swift):
    changes = {"phases.spectral.steps": 0, "phases.adversarial.weights.prior_adversarial": 1}
    settings = load_settings("swift", changes=tiny_swift | changes)
    trainer = Trainer(settings, 2, join_group("cpu"))
    assert trainer.take_step(batch)["prior_adversarial"] > 0
    assert trainer.take_step(Batch(*(part[:1] for part in batch)))["prior_adversarial"] == 0
