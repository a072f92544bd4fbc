import torch

from kouji.models.layers.frames import Segments, token_of_frame
from kouji.training.settings import load_settings


def test_frames_belong_to_tokens_as_repeat_interleave_says():
    durations = torch.tensor([[2, 0, 3, 1], [1, 4, 0, 0]])
    found = token_of_frame(durations, 8)
    for row, own in zip(found, durations, strict=True):
        assert row[: own.sum()].tolist() == torch.repeat_interleave(own).tolist()


def test_segments_stay_inside_clips_and_reach_both_ends():
    torch.manual_seed(0)
    mask = (torch.arange(20) < torch.tensor([[12], [5]])).float().unsqueeze(-1)
    firsts = torch.stack([Segments.draw(mask, 8).frames[:, 0] for _ in range(100)])
    assert [set(column.tolist()) for column in firsts.T] == [{0, 1, 2, 3, 4}, {0}]


@torch.no_grad()
def test_padding_changes_nothing():
    torch.manual_seed(0)
    model = load_settings("swift").model.build(1).eval()
    for parameter in model.parameters():
        parameter += 0.05 * torch.randn_like(parameter)
    voice, mask = torch.randn(1, 1, 96), (torch.arange(40) < 25).float().view(1, -1, 1)
    parts = [
        (torch.randint(1, 6, (1, 40, 3)), model.text_encoder),
        (torch.randn(1, 40, 32), lambda latent, mask: model.flow(latent, mask, voice)),
        (torch.randn(1, 40, 196), lambda frames, mask: model.prior.network(frames, mask, voice)),
        (
            torch.randn(1, 40, 66),
            lambda x, mask: model.durations.flow(x[..., :2], x[..., 2:], mask)[0],
        ),
    ]
    for padded, part in parts:
        alone = part(padded[:, :25], None)
        torch.testing.assert_close(part(padded, mask)[:, :25], alone, atol=1e-4, rtol=0)
