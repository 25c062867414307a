"""From a formula and a frame to a design matrix, and the schema that replays it on new data."""
