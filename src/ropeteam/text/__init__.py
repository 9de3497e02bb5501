"""Reading and writing text: matching a value across spellings, masking secrets, and users' files."""
