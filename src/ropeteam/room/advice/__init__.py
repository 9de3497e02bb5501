"""Questions, the advice given on them, and what people made of it."""
