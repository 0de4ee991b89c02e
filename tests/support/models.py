"""Real models from the Hugging Face hub, and a hub on loopback for what can go wrong there.

Tests download nothing. `python -m tests.support.models` fetches the models that they use.
"""

import hashlib
import json
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path

import pytest
from huggingface_hub import try_to_load_from_cache

from focused.reader.local import ANSWERING_MODEL, JUDGING_MODEL
from focused.text.transformer import MULTILINGUAL_MODEL

WEIGHTS = {
    JUDGING_MODEL: "model.safetensors",
    ANSWERING_MODEL: "model.safetensors",
    MULTILINGUAL_MODEL: "model.safetensors",
    "intfloat/e5-small-v2": "model.safetensors",
    "sentence-transformers/all-MiniLM-L6-v2": "model.safetensors",
    "Xenova/all-MiniLM-L6-v2": "onnx/model.onnx",
}
_DOWNLOAD_SECONDS = 300
_DOWNLOAD = (
    "import sys, huggingface_hub as hub; name, weights = sys.argv[1:]; "
    "hub.snapshot_download(name, allow_patterns='*.json'); hub.hf_hub_download(name, weights)"
)


def need_model(name):
    """Return a model's folder, or skip. This may skip anywhere, since a hub may refuse a model."""
    return _folder(name) or pytest.skip(
        f"NOT TESTED: the model {name} is missing. Either `make models` has not run, or the hub "
        "refused it, which is skipped even with FOCUSED_TEST_EVERYTHING"
    )


def _folder(name):
    files = ("tokenizer.json", "config.json", WEIGHTS[name])
    paths = [try_to_load_from_cache(name, file) for file in files]
    return str(Path(paths[0]).parent) if all(isinstance(path, str) for path in paths) else None


def download_all():
    """Fetch each model that is missing, in a limited time. Fail only if none can be had."""
    for name, weights in WEIGHTS.items():
        if not _folder(name):
            print(f"Downloading {name}", flush=True)
            command = [sys.executable, "-c", _DOWNLOAD, name, weights]
            try:
                subprocess.run(command, check=True, timeout=_DOWNLOAD_SECONDS)
            except subprocess.SubprocessError:
                print(f"{name} could not be had, so its tests will be skipped", flush=True)
    if not any(map(_folder, WEIGHTS)):
        sys.exit("No model could be downloaded from the Hugging Face hub")


def write_static_model(folder):
    """Save WordLlama's table as Sentence Transformers saves a static model."""
    source, module = Path(find_spec("wordllama").origin).parent, folder / "0_StaticEmbedding"
    module.mkdir(parents=True)
    shutil.copy(source / "tokenizers/l2_supercat_tokenizer_config.json", module / "tokenizer.json")
    shutil.copy(source / "weights/l2_supercat_256.safetensors", module / "model.safetensors")
    modules = [{"path": module.name, "type": "sentence_transformers.models.StaticEmbedding"}]
    (folder / "modules.json").write_text(json.dumps(modules))


class Hub(ThreadingHTTPServer):
    """Serves one folder as every model, at any revision. Like a mirror, it names no errors."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.main, self.refused = folder, "a" * 40, None
        self.revisions = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub = self.server
        revision, _, name = self.path.partition("/resolve/")[2].partition("/")
        hub.revisions += [revision] if name else []
        file = hub.folder / name
        body = file.read_bytes() if file.is_file() else b""
        is_refused = hub.refused and name.endswith(hub.refused)
        self.send_response(403 if is_refused else 200 if body else 404)
        self.send_header("X-Repo-Commit", hub.main if revision == "main" else revision)
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("Content-Length", len(body))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *args):
        pass


if __name__ == "__main__":
    download_all()
