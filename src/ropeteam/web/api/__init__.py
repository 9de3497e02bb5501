"""The HTTP API. The pages send their commands through it too."""
