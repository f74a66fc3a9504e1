"""From a table of ratings, however it was saved or typed, to what it says about each drawing."""
