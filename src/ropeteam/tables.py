"""The one reader of users' tables (CSV, TSV, xlsx, JSON Lines), and a writer that keeps text as text."""
