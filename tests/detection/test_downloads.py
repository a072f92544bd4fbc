import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import torch

from kouji.detection import load_detector
from kouji.detection.networks import PUBLISHED_NETWORKS
from kouji.detection.published import PUBLISHED, Checkpoint, fetch
from kouji.errors import DetectorError


@pytest.fixture
def served(tmp_path):
    torch.save(PUBLISHED_NETWORKS["aasist-l"].build().state_dict(), tmp_path / "served.pth")
    return tmp_path / "served.pth"


@pytest.fixture
def checkpoint(served, tmp_path, monkeypatch):
    """A checkpoint on a server of this test's own, with an empty cache."""
    monkeypatch.setenv("KOUJI_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/{served.name}"
        yield Checkpoint("cached.pth", url, hashlib.sha256(served.read_bytes()).hexdigest(), 2.5)
        server.shutdown()


def test_weights_are_downloaded_once(checkpoint, served, monkeypatch):
    monkeypatch.setitem(PUBLISHED, "aasist-l", checkpoint)
    first = load_detector("aasist-l")
    served.unlink()
    assert load_detector("aasist-l").fingerprint == first.fingerprint
    assert first.threshold == 2.5


def test_a_damaged_cache_is_replaced(checkpoint, served):
    fetch(checkpoint).write_bytes(b"cut short")
    assert fetch(checkpoint).read_bytes() == served.read_bytes()


def test_a_download_with_the_wrong_hash_is_not_kept(checkpoint, served, tmp_path):
    served.write_bytes(b"something else")
    with pytest.raises(DetectorError, match="SHA-256"):
        fetch(checkpoint)
    assert not list((tmp_path / "cache" / "detectors").iterdir())


def test_a_failed_download_says_what_to_do(checkpoint):
    with pytest.raises(DetectorError, match=r"cannot download .*\.gone.* pass its path"):
        fetch(replace(checkpoint, url=checkpoint.url + ".gone"))
