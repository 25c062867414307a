"""The one tree structure, the one router and the one condition type, for both algorithms."""
