"""Documents as blocks, and the formats that write them. Nothing here knows of trees."""
