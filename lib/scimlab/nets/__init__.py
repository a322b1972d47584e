"""Neural networks: the 2-3-1 network in NumPy, and fast training for Keras models."""

from scimlab.nets.training import train

__all__ = ["train"]
