"""What was misremembered. docs/recall.md gives the method."""
