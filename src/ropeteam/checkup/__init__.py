"""`ropeteam doctor`: whether the database, the tools and the model work here."""
