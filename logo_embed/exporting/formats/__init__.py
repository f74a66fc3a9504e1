"""One file a picture format: what TensorFlow's own decoder lacks, made of stock operations.

Every operation here is traced each time that a version is saved, so they are kept few.
"""
