"""The web app and the HTTP API: clicks into commands, and state into pages. It holds no rules."""
