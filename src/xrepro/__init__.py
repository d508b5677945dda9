"""A cross-architecture CI matrix that reproduces crashes and hangs."""

__version__ = "0.5.0"
