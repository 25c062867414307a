"""The compiled part of rpart: growing trees by any method, through the hooks of criterion.py."""
