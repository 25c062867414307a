"""R's recursive partitioning: split search, growth, complexity and cross-validation."""
