"""Run a whole loop over a Keras model as one TensorFlow graph, compiled with XLA if possible."""

import gc
import os
import threading
import warnings
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from scimlab.nets.lstm import fast_lstms

if TYPE_CHECKING:
    import keras

# For many small steps: the widest vectors, no handing of tiny operations to other threads, and
# fewer copies between turns of a loop. XLA aborts on a flag that it does not know, so try these
# with each TensorFlow that pyproject.toml admits.
XLA_FLAGS = (
    "--xla_cpu_prefer_vector_width=512 --xla_cpu_enable_concurrency_optimized_scheduler=false "
    "--xla_cpu_copy_insertion_use_region_analysis=true"
)
_first_compilation = threading.Lock()  # taken once, and never released
_LOOPS: "weakref.WeakKeyDictionary[keras.Model, dict]" = weakref.WeakKeyDictionary()


class Loop:
    """``function(model, *arguments)``, run in the fastest way that the model allows.

    That is XLA; or a plain graph, if XLA lacks an operation such as ``tf.numpy_function``; or
    Python, if the model needs the values of its tensors. Both failures show before anything runs.
    """

    def __init__(
        self,
        model: "keras.Model",
        function: Callable[..., Any],
        signature: Sequence[Any],
        learns: bool,
    ) -> None:
        from scimlab.nets.backend import tf

        # A weak reference lets the model, and with it this loop, be freed.
        reference = weakref.ref(model)
        self._plain = lambda *arguments: function(reference(), *arguments)
        self._xla = None
        if model.run_eagerly:
            return
        graph = tf.function(self._plain, autograph=False)
        try:
            with _collector_paused(), fast_lstms(model, learns):
                traced = graph.get_concrete_function(*signature)
                compiled = tf.function(lambda *a: traced(*a), autograph=False, jit_compile=True)
                self._xla, self._plain = compiled.get_concrete_function(*signature), traced
        except (TypeError, AttributeError, NotImplementedError) as error:
            # A real fault in the model is raised again, more clearly, when Python runs it.
            message = f"the model cannot be traced as a graph, so it runs slowly: {error}"
            warnings.warn(message, RuntimeWarning, stacklevel=2)

    def __call__(self, *arguments: Any, brief: bool = False) -> Any:
        """Run the loop. A ``brief`` run is not worth a compilation of its own."""
        from scimlab.nets.backend import tf

        arguments = tf.nest.map_structure(tf.convert_to_tensor, arguments)
        if self._xla is not None and not brief:
            try:
                with _xla_flags():
                    return self._xla(*arguments)
            except (tf.errors.InvalidArgumentError, tf.errors.UnimplementedError):
                self._xla = None
        return self._plain(*arguments)


def loop_for(
    model: "keras.Model",
    function: Callable[..., Any],
    signature: Sequence[Any],
    learns: bool = False,
) -> Loop:
    """Return the `Loop`, reusing an earlier one unless the model was changed or compiled anew."""
    parts = [*model.layers, *model.trainable_weights, *model.metrics]
    parts.append(getattr(model, "optimizer", None))
    key, state = (function, repr(signature)), (model.run_eagerly, [id(part) for part in parts])
    loops = _LOOPS.setdefault(model, {})
    if key not in loops or loops[key][0] != state:
        # Holding the parts keeps their ids from being given to new objects.
        loops[key] = (state, Loop(model, function, signature, learns), parts)
    return loops[key][1]


def float_type(model: "keras.Model") -> str:
    """Return the precision in which to hand data to ``model``."""
    dtypes = {model.compute_dtype, *(weight.dtype for weight in model.weights)}
    return "float64" if "float64" in dtypes else "float32"


@contextmanager
def _xla_flags() -> Iterator[None]:
    # XLA reads them at its first compilation. Left in place, they would reach other builds of it,
    # such as JAX's. The user's own come last, and so win.
    if not _first_compilation.acquire(blocking=False):
        yield
        return
    theirs = os.environ.get("XLA_FLAGS")
    os.environ["XLA_FLAGS"] = f"{XLA_FLAGS} {theirs or ''}"
    try:
        yield
    finally:
        del os.environ["XLA_FLAGS"]
        if theirs is not None:
            os.environ["XLA_FLAGS"] = theirs


@contextmanager
def _collector_paused() -> Iterator[None]:
    # Tracing makes many small objects, and with TensorFlow loaded one full collection takes longer
    # than a whole rollout.
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
