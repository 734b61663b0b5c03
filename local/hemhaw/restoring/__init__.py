"""Putting fillers back into a transcript that lacks them."""
