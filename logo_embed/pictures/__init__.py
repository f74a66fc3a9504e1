"""From picture files, in any common format, to the small squares that a network takes."""
