"""A cross-architecture CI matrix that reproduces crashes and hangs."""

__version__ = "0.4.0"
