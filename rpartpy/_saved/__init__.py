"""A fit as a JSON file."""
