"""What the tables, summaries and reports of a fit hold."""
