"""Everyday requests on five small sets of tools. The cases are model-written; `__main__` runs them."""
