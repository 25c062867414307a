"""A fit as a SQL query."""
