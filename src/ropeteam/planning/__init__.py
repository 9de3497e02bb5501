"""Writing, editing and checking plans."""
