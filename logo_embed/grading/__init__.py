"""From similarities and ratings to grades and brand rankings."""
