"""Language and embedding models: local, hosted and scripted."""
