"""Operators from TVM's own library, at odd sizes."""

from functools import cache

from tvm import te, topi

nn = topi.nn


def _pool(kind, **more):
    return lambda x: nn.pool2d(x, (3, 2), (2, 1), (1, 1), (1, 0, 1, 0), kind, **more)


# Each is a function, and the shapes of its inputs. A type may follow a shape's extents.
_OPERATORS = {
    "dense": (nn.dense, (6, 15), (9, 15)),
    "dense_bias_relu": (lambda x, w, b: nn.relu(nn.dense(x, w, b)), (5, 12), (7, 12), (7,)),
    "dense_int8": (
        lambda x, w: nn.dense(x, w, out_dtype="int32"),
        (3, 10, "int8"),
        (7, 10, "int8"),
    ),
    "matmul": (topi.matmul, (7, 9), (9, 10)),
    "batch_matmul": (nn.batch_matmul, (3, 5, 9), (3, 6, 9)),
    "conv1d": (lambda x, w: nn.conv1d_ncw(x, w, 2, 1, 1), (1, 3, 17), (5, 3, 3)),
    "conv2d_nchw": (lambda x, w: nn.conv2d_nchw(x, w, 1, 1, 1), (1, 3, 7, 9), (5, 3, 3, 3)),
    "conv2d_nhwc": (lambda x, w: nn.conv2d_nhwc(x, w, 2, 1, 1), (1, 9, 7, 3), (3, 3, 3, 6)),
    "conv2d_dilated": (lambda x, w: nn.conv2d_nchw(x, w, 1, 0, 2), (2, 3, 9, 7), (3, 3, 3, 2)),
    "group_conv2d": (
        lambda x, w: nn.group_conv2d_nchw(x, w, 1, 1, 1, 3),
        (1, 6, 5, 7),
        (9, 2, 3, 3),
    ),
    "depthwise_conv2d": (
        lambda x, w: nn.depthwise_conv2d_nchw(x, w, 1, 1, 1),
        (1, 3, 7, 9),
        (3, 2, 3, 3),
    ),
    "conv2d_transpose": (
        lambda x, w: nn.conv2d_transpose_nchw(x, w, (2, 2), 1, "float32", (0, 0)),
        (1, 3, 3, 5),
        (3, 3, 3, 3),
    ),
    "conv3d": (
        lambda x, w: nn.conv3d_ncdhw(x, w, 1, 0, 1, 1),
        (1, 2, 5, 5, 7),
        (3, 2, 3, 2, 3),
    ),
    "max_pool2d": (_pool("max"), (1, 3, 9, 7)),
    "avg_pool2d": (_pool("avg", count_include_pad=False), (1, 3, 9, 7)),
    "global_avg_pool": (lambda x: nn.global_pool(x, "avg"), (2, 3, 5, 9)),
    "adaptive_max_pool": (lambda x: nn.adaptive_pool(x, (3, 3), "max"), (1, 3, 9, 15)),
    "softmax": (nn.softmax, (7, 15)),
    "log_softmax": (nn.log_softmax, (5, 9)),
    "layer_norm": (lambda x, g, b: nn.layer_norm(x, g, b, [1]), (5, 15), (15,), (15,)),
    "rms_norm": (lambda x, w: nn.rms_norm(x, w, [1]), (7, 9), (9,)),
    "leaky_relu": (lambda x: nn.leaky_relu(x, 0.25), (7, 11)),
    "transpose": (lambda x: topi.transpose(x, (2, 0, 1)), (3, 5, 7)),
    "reshape": (lambda x: topi.reshape(x, (7, 15)), (3, 5, 7)),
    "concatenate": (lambda *x: topi.concatenate(x, 1), (3, 5), (3, 7), (3, 2)),
    "pad": (lambda x: nn.pad(x, (1, 2), (0, 3), 1.5), (5, 7)),
    "strided_slice": (lambda x: topi.strided_slice(x, [1, 0], [8, 11], [2, 3], [0, 1]), (9, 11)),
    "flip": (lambda x: topi.flip(x, 1), (5, 9)),
    "tile": (lambda x: topi.tile(x, (2, 3)), (3, 5)),
    "depth_to_space": (lambda x: nn.depth_to_space(x, 3), (1, 9, 3, 5)),
    "take": (lambda x, at: topi.take(x, at, 0, mode="clip"), (7, 5), (9, "int32")),
    "broadcast_add": (topi.add, (3, 1, 7), (5, 1)),
    "where": (lambda x, y: topi.where(topi.greater(x, y), x, topi.negative(y)), (5, 7), (5, 7)),
    "sigmoid_tanh": (lambda x: topi.tanh(topi.sigmoid(x)), (3, 13)),
    "round_half": (lambda x: topi.round(topi.multiply(x, 0.5)), (3, 13)),
    "floor_divide": (lambda x: topi.floor_divide(topi.subtract(x, 2), 3), (5, 7, "int32")),
    "sum": (lambda x: topi.sum(x, axis=(0, 2)), (6, 5, 9)),
    "sum_all": (topi.sum, (9, 35)),
    "max": (lambda x: topi.max(x, axis=1, keepdims=True), (7, 15)),
    "prod": (lambda x: topi.prod(x, axis=0), (5, 7)),
    "argmax": (lambda x: topi.argmax(x, axis=1), (5, 9)),
}
NAMES = list(_OPERATORS)


def _placeholder(index, spec):
    shape, dtype = (spec[:-1], spec[-1]) if isinstance(spec[-1], str) else (spec, "float32")
    return te.placeholder(shape, dtype, f"input{index}")


def build(name):
    """A new PrimFunc, which shares no variable with any other."""
    function, *specs = _OPERATORS[name]
    inputs = [_placeholder(index, spec) for index, spec in enumerate(specs)]
    return te.create_prim_func([*inputs, function(*inputs)])


operator = cache(build)
