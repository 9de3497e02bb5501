"""Who can do what, and who does which step."""
