"""``Model.fit`` without the waiting: each epoch runs as one compiled loop."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from tqdm.auto import tqdm

from scimlab.nets.compiled import Compiled
from scimlab.validation import finite_array, whole_number

if TYPE_CHECKING:
    import keras


def train(
    model: "keras.Model",
    x: ArrayLike,
    y: ArrayLike,
    *,
    epochs: int,
    batch_size: int = 32,
    validation_data: tuple[ArrayLike, ArrayLike] | None = None,
    patience: int | None = None,
    input_noise: float = 0.0,
    shuffle: bool = True,
    seed: int | None = 0,
    progress: bool = False,
) -> "keras.callbacks.History":
    """Train a compiled Keras model in place."""
    from scimlab.nets.backend import keras, tf

    epochs, batch_size = whole_number("epochs", epochs), whole_number("batch_size", batch_size)
    dtype = (
        "float64" if "float64" in (model.dtype, *(w.dtype for w in model.weights)) else "float32"
    )
    x, y = finite_array("x", x).astype(dtype), finite_array("y", y).astype(dtype)
    model._symbolic_build(data_batch=(x[:batch_size], y[:batch_size]))
    specs = [tf.TensorSpec((None, None, *a.shape[1:]), dtype) for a in (x, y)]

    def loop(step: Any) -> Compiled:
        def run(xs: Any, ys: Any) -> Any:
            def body(i: Any) -> Any:
                step((xs[i], ys[i]))
                return (i + 1,)

            tf.while_loop(lambda i: i < tf.shape(xs)[0], body, (0,))
            return model.get_metrics_result()

        return Compiled(run, specs)

    def epoch(run: Compiled, xs: np.ndarray, ys: np.ndarray, size: int) -> dict[str, float]:
        model.reset_metrics()
        whole = len(xs) // size * size
        if whole:
            logs = run(*(a[:whole].reshape(-1, size, *a.shape[1:]) for a in (xs, ys)))
        if whole < len(xs):
            logs = run(xs[None, whole:], ys[None, whole:])
        return {name: float(value) for name, value in logs.items()}

    learn, test = loop(model.train_step), loop(model.test_step)
    if validation_data is not None:
        held = [finite_array("validation_data", a).astype(dtype) for a in validation_data]
    history = keras.callbacks.History()
    history.set_model(model)
    history.on_train_begin()
    rng = np.random.default_rng(seed)
    best, best_epoch, weights = np.inf, 0, None
    for number in tqdm(range(epochs), disable=not progress):
        order = rng.permutation(len(x)) if shuffle else np.arange(len(x))
        xs = x[order]
        if input_noise:
            xs += input_noise * rng.standard_normal(xs.shape, dtype=xs.dtype)
        logs = epoch(learn, xs, y[order], batch_size)
        if validation_data is not None:
            scores = epoch(test, held[0], held[1], len(held[0]))
            logs |= {f"val_{name}": value for name, value in scores.items()}
        history.on_epoch_end(number, logs)
        if patience is not None:
            if (loss := logs.get("val_loss", logs["loss"])) < best:
                best, best_epoch, weights = loss, number, model.get_weights()
            elif number - best_epoch >= patience:
                break
    if weights is not None:
        model.set_weights(weights)
    return history
