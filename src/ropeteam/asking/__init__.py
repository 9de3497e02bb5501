"""The one way to ask a model: `question.py`. `briefing.py` lays out what all questions on a request share."""
