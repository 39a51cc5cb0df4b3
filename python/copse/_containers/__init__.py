"""The containers, which are built once and queried often."""
