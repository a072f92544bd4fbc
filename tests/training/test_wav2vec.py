import torch
from transformers import Wav2Vec2FeatureExtractor, Wav2Vec2Model

from kouji.training.settings import Wav2VecSettings
from kouji.training.wav2vec import Wav2VecLoss


def test_features_equal_the_whole_models_first_layer_and_pass_gradients(wav2vec_folder):
    loss = Wav2VecLoss(Wav2VecSettings(str(wav2vec_folder), layer=1, clips=2, samples=8192), 16_000)
    recorded, generated = torch.randn(2, 2, 8192, generator=torch.Generator().manual_seed(0)) / 9
    extractor = Wav2Vec2FeatureExtractor.from_pretrained(wav2vec_folder)
    inputs = extractor(list(recorded.numpy()), sampling_rate=16000, return_tensors="pt")
    layers = Wav2Vec2Model.from_pretrained(wav2vec_folder)(**inputs, output_hidden_states=True)
    torch.testing.assert_close(loss.features(recorded), layers.hidden_states[1], atol=1e-4, rtol=0)

    assert loss(recorded, recorded) == 0
    loss(generated.requires_grad_(), recorded).backward()
    assert generated.grad.abs().sum() > 0
