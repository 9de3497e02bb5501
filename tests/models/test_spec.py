import subprocess
import sys

import pytest

from ropeteam.models.service import named_small
from ropeteam.models.spec import default_spec, load_model, stored_spec
from ropeteam.values.errors import BadInput


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    (tmp_path / "models/my model.gguf").write_bytes(b"GGUF\3\0\0\0")
    (tmp_path / "page.gguf").write_text("<html>")


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        (" local ", "local"),
        ("models/my model.gguf", "{here}/models/my model.gguf"),
        ("acme/tiny-GGUF/q4/tiny.gguf", "hf:acme/tiny-GGUF/q4/tiny.gguf"),
        ("acme/tiny", "hf:acme/tiny"),
        ("https://huggingface.co/acme/tiny/resolve/main/t.gguf?download=true", "hf:acme/tiny/t.gguf"),
        ("OpenAI:gpt-5", "openai:gpt-5"),
        ("ollama:llama3.2:1b", "ollama:llama3.2:1b"),
        ("http://[::1]:8080/v1#org/name@2", "http://[::1]:8080/v1#org/name@2"),
    ],
)
def test_the_stored_form_is_stable(tmp_path, typed, stored):
    assert stored_spec(typed) == stored_spec(stored_spec(typed)) == stored.format(here=tmp_path.resolve())
    assert load_model(typed).name


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "one line"),
        ("a\0b", "one line"),
        ("missing.gguf", "doesn't exist"),
        ("elsewhere/missing.gguf", "doesn't exist"),
        ("models/deep/missing.gguf", "doesn't exist"),
        ("~nobody-here/m.gguf", "doesn't exist"),
        ("page.gguf", "not a GGUF file"),
        ("models", "not a file"),
        ("antropic:claude", "Did you mean 'anthropic:'"),
        ("gemini:flash", "Did you mean 'google:'"),
        ("acme:model", "no kind of model"),
        ("gpt-5", "no model 'gpt-5'"),
        ("openai:", "Give a model's name"),
        ("hf:tiny", "hf:OWNER/REPO"),
        ("hf:acme/tiny/../x.gguf", "hf:OWNER/REPO"),
        ("localhost:8080/v1", "http://"),
        ("http://", "not valid"),
        ("http://host:port", "not valid"),
        ("https://me:hunter2@host/v1", "ROPETEAM_API_KEY"),
        ("https://host/v1?key=hunter2", "ROPETEAM_API_KEY"),
    ],
)
def test_a_bad_spec(typed, cause):
    with pytest.raises(BadInput, match=cause) as raised:
        load_model(typed)
    assert "hunter2" not in str(raised.value)


def test_the_default_comes_from_the_environment_then_the_config_file(home, monkeypatch):
    assert default_spec() == "local"
    home.mkdir()
    (home / "config.toml").write_text('model = "beside.gguf"')
    (home / "beside.gguf").write_bytes(b"GGUF")
    assert default_spec() == str(home / "beside.gguf")
    monkeypatch.setenv("ROPETEAM_MODEL", "openai:gpt-5")
    assert default_spec() == load_model().name == "openai:gpt-5"


@pytest.mark.parametrize("content", ["model = 3", "model = local", "[model]\nname = 'x'"])
def test_a_broken_config_file_is_named(home, content):
    home.mkdir()
    (home / "config.toml").write_text(content)
    with pytest.raises(BadInput, match=r"config\.toml"):
        default_spec()


def test_a_local_model_is_shared_within_the_process(tmp_path):
    assert load_model() is load_model("local")
    assert load_model("models/my model.gguf") is load_model(f"{tmp_path}/models/my model.gguf")


def test_naming_a_model_imports_nothing_heavy():
    script = """
import sys
from ropeteam.models.spec import load_model
for spec in "local", "hf:acme/tiny", "google:gemini", "http://localhost:1":
    load_model(spec)
print(sorted({"numpy", "httpx2", "huggingface_hub", "pydantic_ai", "xllamacpp"} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_sizes_in_names():
    assert all(map(named_small, ["llama3.2:1b", "SmolLM2-360M-Instruct", "Qwen2.5-1.5B"]))
    assert not any(map(named_small, ["qwen3:30b-a3b", "mixtral:8x7b", "gpt-4.1", "glm-4-9b-chat-1m", "x-1m"]))
