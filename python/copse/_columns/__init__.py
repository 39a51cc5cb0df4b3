"""Columns, from and to each library that users hold them in."""
