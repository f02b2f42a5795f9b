"""Strides, out=, Quantized and Blocked, through each op that maps an image to an image."""

import tracemalloc

import numpy as np
import pytest

import libwarp
from helpers import assert_close, assert_same, blocked, channels_last, noise, stored_noise
from libwarp import Blocked, Quantized

SHAPE = (2, 5, 6, 7)
GRID = noise(np.random.default_rng(1), 2, 4, 9, 2, low=-1.2, high=1.2)
INDICES = np.broadcast_to(3 * np.arange(42).reshape(6, 7), SHAPE)
OPS = {
    "grid_sample": lambda x, **out: libwarp.grid_sample(x, GRID, **out),
    "resize": lambda x, **out: libwarp.resize(x, (9, 4), **out),
    "max_pool": lambda x, **out: libwarp.max_pool(x, 2, **out)[0],
    "max_unpool": lambda x, **out: libwarp.max_unpool(x, INDICES, (12, 14), **out),
}


@pytest.fixture(params=OPS)
def op(request):
    return OPS[request.param]


def memory_order(array):
    return np.argsort(np.negative(array.strides), kind="stable").tolist()


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 2, 3, 1), (0, 2, 1, 3), (3, 2, 1, 0)])
def test_a_result_has_the_memory_order_of_the_input(rng, op, order):
    image = noise(rng, *SHAPE)
    result = op(np.ascontiguousarray(image.transpose(order)).transpose(np.argsort(order)))
    assert memory_order(result) == list(order)
    assert result.flags.owndata
    assert_close(result, op(image))


@pytest.mark.parametrize("arrange", [np.asarray, channels_last])
def test_a_large_result_starts_on_a_cache_line(rng, arrange):
    image = arrange(noise(rng, *SHAPE))
    results = [libwarp.resize(image, (50, 60 + extra)) for extra in range(8)]
    for result in results:
        assert result.ctypes.data % 64 == 0
        assert result.flags.writeable
        assert memory_order(result) == memory_order(image)
        assert_same(result, libwarp.resize(image, out=np.empty_like(result)))


def test_axes_of_length_one_do_not_disturb_the_order(rng):
    row = noise(rng, 3, 8)[None, :, None, :]
    assert memory_order(libwarp.resize(row, (4, 5))) == [0, 1, 2, 3]
    column = noise(rng, 8, 3).T[None, :, :, None]
    assert memory_order(libwarp.resize(column, (4, 5))) == [0, 2, 3, 1]


def test_reversed_sliced_and_broadcast_inputs(rng, op):
    for view in (
        noise(rng, 2, 10, 6, 16)[:, ::2, ::-1, 15:1:-2],
        np.broadcast_to(noise(rng, 1, 5, 1, 7), SHAPE),
    ):
        assert_close(op(view), op(view.copy()))


def test_out_is_returned_and_only_its_elements_are_written(rng, op):
    image = noise(rng, *SHAPE)
    expected = op(image)
    buffer = channels_last(np.full(np.add(expected.shape, (0, 3, 0, 2)), 99, np.float32))
    out = buffer[:, :5, :, 1:-1]
    assert op(image, out=out) is out
    assert_close(out, expected)
    assert np.count_nonzero(buffer == 99) == buffer.size - out.size


def test_nothing_is_copied(rng):
    image, out = channels_last(noise(rng, 1, 8, 200, 200))[..., ::2], noise(rng, 1, 8, 300, 300)
    tracemalloc.start()
    libwarp.resize(image, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4096


def test_float16_stays_float16(rng, op):
    image = noise(rng, *SHAPE).astype(np.float16)
    assert op(image).dtype == np.float16
    assert_close(op(image), op(image.astype(np.float32)), 2**-11)


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.uint16, np.int16])
@pytest.mark.parametrize(
    ("scale", "zero_point"),
    [(0.5, 3), (np.float32(0.25), 2.5), ([1, 2, 3, 4, 5], 7), (2, [9, 8, 7, 6, 5])],
    ids=["tensor", "numpy_scalar", "axis_scales", "axis_zero_points"],
)
def test_a_result_keeps_the_quantization(rng, op, dtype, scale, zero_point):
    stored = stored_noise(rng, dtype, *SHAPE)
    scales, zero_points = (np.reshape(each, (-1, 1, 1)) * 1.0 for each in (scale, zero_point))
    real = ((stored - zero_points) * scales).astype(np.float32)
    tensor = Quantized(stored, scale, zero_point)
    assert_same(libwarp.convert(tensor), real)
    result = op(tensor)
    assert result.dtype == dtype
    np.testing.assert_array_equal(result.scale, tensor.scale)
    np.testing.assert_array_equal(result.zero_point, tensor.zero_point)
    assert_close(result.array, np.rint(op(real) / scales + zero_points), 1)


def test_out_has_its_own_quantization(rng, op):
    image = noise(rng, *SHAPE)
    expected = op(image)
    out = Quantized(np.empty(expected.shape, np.uint8), 1 / 100, 120)
    assert op(image, out=out) is out
    assert_close(out.array, np.rint(expected * 100 + 120), 1)


def test_scales_along_a_resampled_axis_give_float32(rng):
    tensor = Quantized(stored_noise(rng, np.int8, *SHAPE), np.arange(1, 8) / 1000, axis=-1)
    assert_close(OPS["resize"](tensor), OPS["resize"](libwarp.convert(tensor)), 1e-3 / 16)


@pytest.mark.parametrize("block", [4, 16])
def test_a_result_keeps_channel_blocks(rng, op, block):
    stored = stored_noise(rng, np.int8, *SHAPE)
    result, expected = op(Quantized(blocked(stored, block), 0.5, 3)), op(Quantized(stored, 0.5, 3))
    assert isinstance(result.array, Blocked)
    assert result.shape == expected.shape
    assert result.array.array.shape[-1] == block
    assert result.array.array.flags.c_contiguous
    assert_close(libwarp.convert(result), libwarp.convert(expected), 0.5)


def test_convert_writes_blocks(rng):
    image = noise(rng, 1, 8, 3, 4)
    out = libwarp.convert(image, out=Blocked(np.empty((1, 2, 3, 4, 4), np.float32)))
    assert_same(out.array, blocked(image, 4).array)


def test_out_may_give_values_and_indices(rng):
    image = noise(rng, 1, 2, 4, 4)
    for call in (
        lambda **out: libwarp.max_pool(image, 2, **out),
        lambda **out: libwarp.top_k(image, 2, **out),
    ):
        values, indices = call()
        out = np.empty_like(values), np.empty(indices.shape, np.int32)
        assert all(ours is given for ours, given in zip(call(out=out), out))
        assert_same(out[0], values)
        assert_same(out[1], indices.astype(np.int32))


def test_empty_results(rng):
    image = noise(rng, *SHAPE)
    assert libwarp.grid_sample(image, GRID[:, :0]).shape == (2, 5, 0, 9)
    assert libwarp.resize(image[:0], 3).shape == (0, 5, 3, 3)
    assert libwarp.nms(noise(rng, 1, 0, 4), noise(rng, 1, 2, 0), iou_threshold=0.5).shape == (0, 3)
