"""The LSTM recurrence with its gradient written out, for use inside compiled loops.

Automatic differentiation updates the weights' gradient at every time step. Here the backward pass
only collects the gates' gradients, and one matrix product at the end gives the weights' gradient.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import keras


@contextmanager
def fast_lstms(model: "keras.Model", learns: bool) -> Iterator[None]:
    """Make the standard LSTM layers of ``model`` use this recurrence, for the time of a trace.

    Unless the trace ``learns``, no gates are saved, which makes it quicker to trace and compile.
    """
    layers = [layer for layer in set(_layers(model)) if _is_standard(layer)]
    for layer in layers:
        vars(layer)["inner_loop"] = partial(_inner_loop, layer, learns)
    try:
        yield
    finally:
        for layer in layers:
            del vars(layer)["inner_loop"]


def _layers(model: Any) -> Iterator[Any]:
    for layer in getattr(model, "layers", ()):
        yield layer
        yield from _layers(layer)


def _is_standard(layer: Any) -> bool:
    from scimlab.nets.backend import keras

    return (
        type(layer) is keras.layers.LSTM
        and layer.activation is keras.activations.tanh
        and layer.recurrent_activation is keras.activations.sigmoid
        and layer.use_bias
        and layer.compute_dtype == layer.variable_dtype
        and not (layer.dropout or layer.recurrent_dropout or layer.go_backwards)
    )


def _inner_loop(
    layer: Any, learns: bool, sequences: Any, initial_state: list, mask: Any, training: bool = False
) -> tuple:
    """Stand in for ``LSTM.inner_loop``: return the last output, all outputs and the states."""
    from scimlab.nets.backend import tf

    if mask is not None or sequences.shape[1] is None:
        return type(layer).inner_loop(layer, sequences, initial_state, mask, training)
    # An input that is always 1 makes the bias one more row of the kernel.
    inputs = tf.concat([sequences, tf.ones_like(sequences[..., :1])], axis=2)
    kernel = tf.concat([layer.cell.kernel, layer.cell.bias[None]], axis=0)
    recurrent = tf.convert_to_tensor(layer.cell.recurrent_kernel)
    tensors = tf.transpose(inputs, (1, 0, 2)), kernel, recurrent, *initial_state

    def run(*tensors: Any) -> tuple:
        return _recurrence(learns, layer.return_sequences, *tensors)

    outputs, h, c = tf.custom_gradient(run)(*tensors) if learns else run(*tensors)[0]
    return h, tf.transpose(outputs, (1, 0, 2)), [h, c]


def _recurrence(
    learns: bool, sequence_wanted: bool, x: Any, kernel: Any, recurrent: Any, h: Any, c: Any
) -> tuple[tuple, Callable]:
    """Run over ``x``, shape ``(time, batch, inputs)``, from hidden state ``h`` and cell ``c``."""
    from scimlab.nets.backend import tf

    steps, width, units = x.shape[0], kernel.shape[0], recurrent.shape[0]

    def forward(t: Any, h: Any, c: Any, tapes: list) -> tuple:
        i, f, g, o = tf.split(x[t] @ kernel + h @ recurrent, 4, axis=1)
        # The logistic function, by way of XLA's faster tanh.
        i, f, o = (0.5 + 0.5 * tf.tanh(0.5 * gate) for gate in (i, f, o))
        g = tf.tanh(g)
        tapes = [tape.write(t, v) for tape, v in zip(tapes, (h, c, i, f, g, o), strict=False)]
        c = f * c + i * g
        return t + 1, o * tf.tanh(c), c, tapes

    h, c = (tf.ensure_shape(state, (x.shape[1], units)) for state in (h, c))
    tapes = [tf.TensorArray(x.dtype, steps) for _ in range(6 if learns else 1)]
    _, h, c, tapes = tf.while_loop(lambda t, *_: t < steps, forward, (0, h, c, tapes))
    earlier, *saved = (tape.stack() for tape in tapes)

    def gradient(d_outputs: Any, dh: Any, dc: Any) -> tuple:
        transposed = tf.transpose(recurrent)

        def backward(t: Any, dh: Any, dc: Any, tape: Any) -> tuple:
            c, i, f, g, o = (values[t] for values in saved)
            if sequence_wanted:
                dh += d_outputs[t]
            squashed = tf.tanh(f * c + i * g)
            dc += dh * o * (1 - squashed * squashed)
            di, df, dg = dc * g * i * (1 - i), dc * c * f * (1 - f), dc * i * (1 - g * g)
            dz = tf.concat([di, df, dg, dh * squashed * o * (1 - o)], axis=1)
            return t - 1, dz @ transposed, dc * f, tape.write(t, dz)

        dh, dc = (tf.ensure_shape(tf.convert_to_tensor(d), h.shape) for d in (dh, dc))
        start = (steps - 1, dh, dc, tf.TensorArray(x.dtype, steps))
        _, dh, dc, tape = tf.while_loop(lambda t, *_: t >= 0, backward, start)
        dz = tf.reshape(tape.stack(), (-1, 4 * units))
        sources = [tf.reshape(x, (-1, width)), tf.reshape(earlier, (-1, units))]
        dw = tf.concat([tf.transpose(source) for source in sources], axis=0) @ dz
        dx = tf.reshape(dz @ tf.transpose(kernel), (steps, -1, width))
        return dx, dw[:width], dw[width:], dh, dc

    return (tf.concat([earlier[1:], h[None]], axis=0), h, c), gradient
