"""The result classes, and the two entry points that tie the other packages together."""
