"""The calls on whole tables."""
