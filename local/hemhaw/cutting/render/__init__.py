"""Writing the edited recording."""
