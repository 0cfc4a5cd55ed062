"""Smoothing on the wire, for any ASGI app."""

from wordpace.asgi.middleware import SmoothStreamMiddleware

__all__ = ["SmoothStreamMiddleware"]
