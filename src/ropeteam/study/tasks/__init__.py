"""The kinds of task that a study can set. Each runs in an ordinary room."""
