"""How well a tree does, on its training rows or on new ones."""
