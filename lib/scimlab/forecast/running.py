"""Let a one-step model run free: each prediction becomes part of the next input."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scimlab.nets.compiled import Compiled
from scimlab.validation import finite_array, whole_number


def rollout(model: Any, history: ArrayLike, steps: int) -> np.ndarray:
    """Forecast ``steps`` states by feeding ``model`` its own predictions."""
    history, steps = finite_array("history", history), whole_number("steps", steps)
    if history.ndim == 2:
        return rollout(model, history[None], steps)[0]
    batch, window, n = history.shape
    if not hasattr(model, "layers"):
        path = np.concatenate([history, np.empty((batch, steps, n))], axis=1)
        with np.errstate(all="ignore"):
            for k in range(steps):
                path[:, window + k] = model(path[:, k : window + k])
        return path[:, window:]
    from scimlab.nets.backend import tf

    dtype, flat = model.inputs[0].dtype, len(model.inputs[0].shape) == 2

    def run(start: Any) -> Any:
        def body(k: Any, past: Any, out: Any) -> Any:
            new = model(tf.reshape(past, (batch, -1)) if flat else past, training=False)
            new = tf.reshape(tf.cast(new, dtype), (batch, 1, n))
            return k + 1, tf.concat([past[:, 1:], new], 1), out.write(k, new[:, 0])

        out = tf.TensorArray(dtype, steps, element_shape=(batch, n))
        return tf.while_loop(lambda k, *_: k < steps, body, (0, start, out))[2].stack()

    out = Compiled(run, [tf.TensorSpec(history.shape, dtype)])(history.astype(dtype))
    return out.numpy().swapaxes(0, 1).astype(float)
