"""Backups: a zip of SQLite files, whichever engine the data came from or goes to."""
