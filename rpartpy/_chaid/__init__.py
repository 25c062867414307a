"""CHAID: typing and binning the predictors, count tables, growth and cross-validation."""
