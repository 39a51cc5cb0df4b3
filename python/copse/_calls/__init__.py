"""The calls on columns."""
