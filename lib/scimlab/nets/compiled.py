"""Run a whole loop as one TensorFlow graph, compiled with XLA where the operations allow it."""

from collections.abc import Callable, Sequence
from typing import Any


class Compiled:
    """``function`` traced once for ``signature``, and compiled for each size that it meets.

    XLA has no kernels for a few operations, ``tf.numpy_function`` among them. It says so before
    anything has run, and the function then runs as an ordinary graph.
    """

    def __init__(self, function: Callable[..., Any], signature: Sequence[Any]) -> None:
        from scimlab.nets.backend import tf

        self._graph = tf.function(function, input_signature=signature, autograph=False)
        self._xla = tf.function(
            function, input_signature=signature, autograph=False, jit_compile=True
        )

    def __call__(self, *arguments: Any) -> Any:
        from scimlab.nets.backend import tf

        if self._xla is not None:
            try:
                return self._xla(*arguments)
            except (tf.errors.InvalidArgumentError, tf.errors.UnimplementedError):
                self._xla = None
        return self._graph(*arguments)
