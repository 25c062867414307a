"""R's random numbers, and the samples and splits that scripts draw from them."""
