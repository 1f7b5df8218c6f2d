"""Looking at the back end's code, and running it as it is or with a piece taken out."""

from .listing import Code, compute, fragment, not_inlined

__all__ = ["Code", "compute", "fragment", "not_inlined"]
