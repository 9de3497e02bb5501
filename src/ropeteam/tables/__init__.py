"""The one reader of users' tables (CSV, TSV, xlsx, JSON Lines), and a writer that keeps text as text."""

from ropeteam.tables.delimited import csv_bytes
from ropeteam.tables.header import parse_columns
from ropeteam.tables.reader import Upload, read_table
from ropeteam.tables.table import NotANumber, Table

__all__ = ["NotANumber", "Table", "Upload", "csv_bytes", "parse_columns", "read_table"]
