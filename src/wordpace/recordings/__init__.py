"""Recorded streams: their file format, their playback through a transform, and its scores."""
