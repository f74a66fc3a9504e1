"""From picture files, in any common format, to arrays."""
