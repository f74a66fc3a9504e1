"""One training. `pipeline` tells it from top to bottom, and the rest are its parts."""
