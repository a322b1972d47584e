"""``Model.fit`` without the waiting: each epoch runs as one compiled loop."""

import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from scimlab.nets.compiled import Loop, float_type, loop_for
from scimlab.validation import finite_array, positive_number, whole_number

if TYPE_CHECKING:
    import keras


def train(
    model: "keras.Model",
    x: Any,
    y: Any,
    *,
    epochs: int,
    batch_size: int = 32,
    validation_data: tuple[Any, Any] | None = None,
    patience: int | None = None,
    input_noise: float = 0.0,
    shuffle: bool = True,
    seed: int | None = 0,
    progress: bool = False,
    callbacks: Sequence["keras.callbacks.Callback"] = (),
) -> "keras.callbacks.History":
    """Train a compiled Keras model in place, with the steps that ``model.fit`` would take.

    ``fit`` returns to Python after every batch, which for a small network costs far more than the
    arithmetic. This runs the model's own ``train_step``, so its loss, optimiser, metrics,
    regularisers and dropout all apply, but returns to Python only once an epoch.

    Parameters
    ----------
    model : keras.Model
    x, y : arrays, shape (samples, ...)
        A list or dict of arrays serves a model with several inputs or outputs.
    epochs, batch_size : int
        The last batch of an epoch may be smaller.
    validation_data : (x, y), optional
        Scored after each epoch, as ``val_loss``.
    patience : int, optional
        Stop after this many epochs without a lower ``val_loss`` (``loss``, if there is no
        validation data). The model ends with the weights of its best epoch.
    input_noise : float
        The standard deviation of Gaussian noise added to ``x``, drawn anew in every epoch.
    shuffle : bool
    seed : int or None
        Seeds the shuffling and the noise. Initial weights and dropout belong to the model: call
        ``keras.utils.set_random_seed`` before building it.
    progress : bool
        Show a progress bar.
    callbacks : sequence of keras.callbacks.Callback
        Called around training and around each epoch, but not around batches.

    Returns
    -------
    keras.callbacks.History
        Its ``history`` maps ``"loss"`` and each metric to one value for each epoch.

    Examples
    --------
    >>> from scimlab.nets.backend import keras
    >>> line = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
    >>> line.compile(keras.optimizers.SGD(0.25), "mse")
    >>> history = train(line, [[-1.0], [1.0]], [[-1.0], [3.0]], epochs=30)
    >>> [round(weight.item(), 3) for weight in line.get_weights()]
    [2.0, 1.0]
    """
    from tqdm.auto import tqdm

    from scimlab.nets.backend import keras, tf

    if not isinstance(model, keras.Model):
        raise TypeError(f"model must be a Keras model, got {type(model).__name__}")
    if not model.compiled or model.optimizer is None:
        raise ValueError("model must be compiled first, as in model.compile('adam', 'mse')")
    epochs, batch_size = whole_number("epochs", epochs), whole_number("batch_size", batch_size)
    input_noise = positive_number("input_noise", input_noise, zero=True)
    data, held_out = _examples(model, ("x", "y"), (x, y)), None
    if validation_data is not None:
        if not isinstance(validation_data, tuple | list) or len(validation_data) != 2:
            raise ValueError("validation_data must be a pair (x, y)")
        held_out = _examples(model, ("validation_data[0]", "validation_data[1]"), validation_data)
    if patience is not None:
        stopping = keras.callbacks.EarlyStopping(
            "loss" if held_out is None else "val_loss",
            patience=whole_number("patience", patience, minimum=0),
            restore_best_weights=True,
        )
        callbacks = [*callbacks, stopping]
    # As in Keras's own trainers: no variable may be created inside a compiled loop. A model that
    # cannot be built this way cannot be traced either, and builds itself when Python runs it.
    with suppress(RuntimeError):
        model._symbolic_build(data_batch=tf.nest.map_structure(lambda a: a[:batch_size], data))

    learn = _epoch_runner(model, _train_batches, data, batch_size)
    score = held_out and _epoch_runner(model, _test_batches, held_out, batch_size)
    hooks = keras.callbacks.CallbackList(
        list(callbacks), add_history=True, model=model, epochs=epochs, verbose=0
    )
    rng, model.stop_training = np.random.default_rng(seed), False
    hooks.on_train_begin()
    with tqdm(range(epochs), unit="epoch", disable=not progress, file=sys.stdout) as bar:
        for epoch in bar:
            hooks.on_epoch_begin(epoch)
            logs = learn(_presented(data, rng, shuffle, input_noise))
            if score:
                logs |= {f"val_{name}": value for name, value in score(held_out).items()}
            hooks.on_epoch_end(epoch, logs)
            bar.set_postfix(logs, refresh=False)
            if model.stop_training:
                break
    model.optimizer.finalize_variable_values(model.trainable_weights)
    hooks.on_train_end(logs)
    if not np.isfinite(logs.get("loss", 0.0)):
        message = f"the loss is {logs['loss']}: lower the learning rate, or standardise the data"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return model.history


def _examples(model: "keras.Model", names: tuple[str, str], pair: Sequence[Any]) -> tuple:
    """Return inputs and targets as arrays of the model's precision, with equal lengths."""
    from scimlab.nets.backend import tf

    def convert(name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: convert(name, part) for key, part in value.items()}
        if isinstance(value, list | tuple) and all(isinstance(v, np.ndarray) for v in value):
            return tuple(convert(name, part) for part in value)
        return np.atleast_1d(finite_array(name, value)).astype(float_type(model))

    data = tuple(map(convert, names, pair))
    lengths = [len(array) for array in tf.nest.flatten(data)]
    if len(lengths) < 2 or len(set(lengths)) > 1 or lengths[0] == 0:
        raise ValueError(
            f"{names[0]} and {names[1]} must have the same number of samples, at least one, "
            f"got {lengths[:6]}"
        )
    return data


def _presented(data: tuple, rng: np.random.Generator, shuffle: bool, noise: float) -> tuple:
    """Return the examples as one epoch sees them."""
    from scimlab.nets.backend import tf

    x, y = data
    if shuffle:
        order = rng.permutation(len(tf.nest.flatten(x)[0]))
        x, y = tf.nest.map_structure(lambda a: a.take(order, axis=0), data)
    if noise:
        x = tf.nest.map_structure(lambda a: a + noise * rng.standard_normal(a.shape, a.dtype), x)
    return x, y


def _epoch_runner(
    model: "keras.Model", function: Callable, example: tuple, size: int
) -> Callable[[Any], dict[str, Any]]:
    """Return a function that takes data like ``example`` through ``function``, batch by batch."""
    from scimlab.nets.backend import tf

    each = tf.nest.map_structure
    count = len(tf.nest.flatten(example)[0])
    size = min(size, count)
    whole = count - count % size

    def loop(rows: int) -> Loop:
        batches = each(lambda a: tf.TensorSpec((None, rows, *a.shape[1:]), a.dtype), example)
        signature = [batches, tf.TensorSpec((), tf.bool)]
        return loop_for(model, function, signature, learns=function is _train_batches)

    full, last = loop(size), loop(count - whole) if whole < count else None

    def run(data: Any) -> dict[str, Any]:
        logs = full(each(lambda a: a[:whole].reshape(-1, size, *a.shape[1:]), data), True)
        if last:
            logs = last(each(lambda a: a[None, whole:], data), False, brief=True)
        return {name: value.numpy().tolist() for name, value in logs.items()}

    return run


def _train_batches(model: "keras.Model", batches: tuple, first: Any) -> dict[str, Any]:
    return _over_batches(model, model.train_step, batches, first)


def _test_batches(model: "keras.Model", batches: tuple, first: Any) -> dict[str, Any]:
    return _over_batches(model, model.test_step, batches, first)


def _over_batches(model: "keras.Model", step: Callable, batches: tuple, first: Any) -> dict:
    from scimlab.nets.backend import tf

    def body(k: Any) -> tuple:
        step(tf.nest.map_structure(lambda a: a[k], batches))
        return (k + 1,)

    tf.cond(first, model.reset_metrics, lambda: None)
    count = tf.shape(tf.nest.flatten(batches)[0])[0]
    tf.while_loop(lambda k: k < count, body, (0,), parallel_iterations=1)
    return model.get_metrics_result()
