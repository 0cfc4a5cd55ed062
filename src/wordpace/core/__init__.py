"""The smoother, which joins chunking, pacing and dialects. It does no I/O and reads no clock."""
