"""Make up photos of drawings, and train the networks of `pictures/photos.py` on them."""
