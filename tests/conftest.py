import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keep every test away from the developer's own rooms, default model and keys."""
    monkeypatch.setenv("ROPETEAM_HOME", str(tmp_path / "home"))
    for name in ("DB", "MODEL", "TOKEN", "API_KEY"):
        monkeypatch.delenv(f"ROPETEAM_{name}", raising=False)
    for provider in ("OPENAI", "ANTHROPIC", "GOOGLE", "GEMINI"):
        monkeypatch.delenv(f"{provider}_API_KEY", raising=False)
    return tmp_path / "home"
