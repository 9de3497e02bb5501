"""Messages, the shared board, and the teammate as a partner."""
