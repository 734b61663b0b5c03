"""Cutting fillers out of recordings: where, and on which tracks."""
