"""The large detector: a small head on the frozen encoder of a large Whisper. It needs the `large` extra."""
