"""Figures: geometry first, then drawing."""
