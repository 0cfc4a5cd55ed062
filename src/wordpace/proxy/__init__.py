"""`wordpace proxy`: the middleware in front of one fixed upstream."""
