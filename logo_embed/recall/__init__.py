"""What was misremembered. docs/reference/recall.md gives the method."""
