from .engine import query

__all__ = ["query"]
