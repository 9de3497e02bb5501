"""Making calls follow what people taught. `bearing.py` picks the lessons, and `following.py` applies them."""
