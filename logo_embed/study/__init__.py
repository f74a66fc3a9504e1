"""A study: its folders, its table of ratings, what is wrong with it, and its splits."""
