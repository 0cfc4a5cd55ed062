"""`smooth.into(callback)`: text that is pushed becomes a source, which the usual drivers read."""
