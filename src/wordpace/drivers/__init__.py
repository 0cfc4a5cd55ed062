"""Who waits and reads? Thin shells around the smoother, one for tasks and one for threads."""
