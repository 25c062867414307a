"""A fit as plain text: R's own, CHAID's, and conditions in words."""
