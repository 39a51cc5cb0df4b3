"""Libraries that hold tensors on a CUDA card, behind one interface.

Without a card, a small one over the stand-in for CUDA's driver takes their place.
"""

import ctypes
import importlib
import os
import threading
import weakref
from contextlib import contextmanager
from ctypes import byref, c_int32, c_int64, c_size_t, c_uint8, c_uint16, c_uint64, c_void_p

import numpy as np
import pytest


def _has_card():
    try:
        return ctypes.CDLL("libcuda.so.1", os.RTLD_NOW).cuInit(0) == 0
    except OSError:
        return False


# With the stand-in loaded, the real driver could not be, so this is decided once.
REAL = _has_card()


class _Managed(ctypes.Structure):
    """DLPack's tensor from before version 1."""


_Deleter = ctypes.CFUNCTYPE(None, c_void_p)
_Managed._fields_ = [
    ("data", c_uint64),
    ("device", c_int32 * 2),
    ("ndim", c_int32),
    ("code", c_uint8),
    ("bits", c_uint8),
    ("lanes", c_uint16),
    ("shape", ctypes.POINTER(c_int64)),
    ("strides", ctypes.POINTER(c_int64)),
    ("byte_offset", c_uint64),
    ("context", c_void_p),
    ("deleter", c_void_p),
]
_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
_NAME, _USED = b"dltensor", b"used_dltensor"


def _python_function(name, result, *arguments):
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


_new_capsule = _python_function(
    "PyCapsule_New", ctypes.py_object, c_void_p, ctypes.c_char_p, c_void_p
)
open_capsule = _python_function("PyCapsule_GetPointer", c_void_p, ctypes.py_object, ctypes.c_char_p)
_rename_capsule = _python_function("PyCapsule_SetName", c_int32, ctypes.py_object, ctypes.c_char_p)


class StandInTensor:
    """`layout` is a host array with the same type, shape and strides."""

    kind = 2
    #: Whether it divides its strides as unsigned numbers, as CuPy 14 does.
    wraps = False
    library = None

    def __init__(self, card, address, layout, offset=0):
        self.card, self.address, self.layout, self.offset = card, address, layout, offset
        self.dtype, self.code = layout.dtype, _CODES[layout.dtype.kind]
        self.streams, self._lent = [], []

    def __dlpack_device__(self):
        return self.kind, self.card

    def __dlpack__(self, *, stream=None):
        self.streams.append(stream)
        if self.library is not None:
            self.library.order(stream)
        layout, sizes = self.layout, c_int64 * self.layout.ndim
        steps = [stride % 2**64 if self.wraps else stride for stride in layout.strides]
        strides = sizes(*(step // layout.itemsize for step in steps))
        fields = layout.ndim, self.code, 8 * layout.itemsize, 1, sizes(*layout.shape), strides
        self._lent.append(_Managed(self.address, (self.kind, self.card), *fields, self.offset))
        return _new_capsule(ctypes.addressof(self._lent[-1]), _NAME, None)


class StandIn:
    def __init__(self, card=0):
        self.card, self._context = card, c_void_p()
        self.driver = ctypes.CDLL(os.environ["COPSE_TEST_CUDA"], ctypes.RTLD_GLOBAL)
        self._thread = threading.local()
        for counter in ("bytes_copied", "bytes_over_bus", "holdings", "card_waits"):
            getattr(self.driver, f"stand_in_{counter}").restype = c_size_t
        self.driver.cuDevicePrimaryCtxRetain(byref(self._context), card)

    def _call(self, name, *arguments):
        """Copse must find no context current."""
        self.driver.cuCtxPushCurrent_v2(self._context)
        wide = [c_uint64(one) if isinstance(one, int) else one for one in arguments]
        status = getattr(self.driver, name)(*wide)
        self.driver.cuCtxPopCurrent_v2(byref(c_void_p()))
        assert status == 0, name

    def put(self, values, view=lambda whole: whole):
        whole, start = np.array(values, order="C"), c_uint64()
        self._call("cuMemAlloc_v2", byref(start), max(whole.nbytes, 1))
        self._call("cuMemcpyHtoDAsync_v2", start, whole.ctypes.data, whole.nbytes, 1)
        self._call("cuStreamSynchronize", 1)
        part = view(whole)
        tensor = StandInTensor(self.card, start.value, part, part.ctypes.data - whole.ctypes.data)
        tensor.library = self
        weakref.finalize(tensor, self._call, "stand_in_free", start)
        return tensor

    def take(self, answer, **options):
        assert answer.__dlpack_device__() == (2, self.card)
        capsule = answer.__dlpack__(stream=1, **options)
        pointer = open_capsule(capsule, _NAME)
        _rename_capsule(capsule, _USED)
        given = _Managed.from_address(pointer)
        kind = next(kind for kind, code in _CODES.items() if code == given.code)
        layout = np.empty(given.shape[: given.ndim], f"{kind}{given.bits // 8}")
        assert list(given.device) == [2, self.card]
        tensor = StandInTensor(self.card, given.data + given.byte_offset, layout)
        weakref.finalize(tensor, _Deleter(given.deleter), pointer)
        return tensor

    def get(self, tensor):
        values = np.empty_like(tensor.layout)
        self._call("cuCtxSynchronize")
        self._call("cuMemcpyDtoHAsync_v2", values.ctypes.data, tensor.address, values.nbytes, 1)
        self._call("cuStreamSynchronize", 1)
        return values

    def address(self, tensor):
        return tensor.address

    def copy_slowly(self, target, source):
        self._call("stand_in_copy_later", target.address, source.address, source.layout.nbytes)

    def order(self, stream):
        """Behind the thread's current stream, which is idle unless one of these two is in use."""
        if call := getattr(self._thread, "ordering_call", None):
            self._call(call, stream)

    @contextmanager
    def on_side_stream(self):
        self._thread.ordering_call = "stand_in_follow"
        yield
        self._thread.ordering_call = None

    @contextmanager
    def capturing(self):
        self.driver.stand_in_begin_capture()
        self._thread.ordering_call = "stand_in_join_capture"
        try:
            yield
        finally:
            self._thread.ordering_call = None
            assert self.driver.stand_in_end_capture()


class CuPy:
    def __init__(self):
        self._cupy = importlib.import_module("cupy")
        self._side = self._cupy.cuda.Stream(non_blocking=True)
        self._spin = self._cupy.RawKernel(
            """extern "C" __global__ void spin() {
                 for (long long start = clock64(); clock64() - start < 300000000;) {}
               }""",
            "spin",
        )

    def put(self, values, view=lambda whole: whole):
        return view(self._cupy.asarray(values))

    def take(self, answer):
        return self._cupy.from_dlpack(answer)

    def get(self, tensor):
        self._cupy.cuda.Device().synchronize()
        return tensor.get()

    def address(self, tensor):
        return tensor.data.ptr

    def copy_slowly(self, target, source):
        self._cupy.cuda.Device().synchronize()
        with self._side:
            self._spin((1,), (1,), ())
            target[...] = source

    def on_side_stream(self):
        return self._side

    @contextmanager
    def capturing(self):
        count = self._cupy.zeros(1)
        count += 1
        self._cupy.cuda.Device().synchronize()
        with self._side:
            self._side.begin_capture(self._cupy.cuda.runtime.streamCaptureModeGlobal)
            try:
                count += 1
                yield
            finally:
                graph = self._side.end_capture()
        graph.launch()
        assert self.get(count) == 2


class PyTorch:
    def __init__(self):
        self._torch = importlib.import_module("torch")
        self._side = self._torch.cuda.Stream()

    def put(self, values, view=lambda whole: whole):
        return view(self._torch.from_numpy(np.array(values)).cuda())

    def take(self, answer):
        return self._torch.from_dlpack(answer)

    def get(self, tensor):
        assert tensor.is_cuda
        self._torch.cuda.synchronize()
        return tensor.cpu().numpy()

    def address(self, tensor):
        return tensor.data_ptr()

    def copy_slowly(self, target, source):
        self._torch.cuda.synchronize()
        with self._torch.cuda.stream(self._side):
            self._torch.cuda._sleep(300_000_000)
            target.copy_(source)

    def on_side_stream(self):
        return self._torch.cuda.stream(self._side)

    @contextmanager
    def capturing(self):
        count, graph = self._torch.ones(1, device="cuda"), self._torch.cuda.CUDAGraph()
        with self._torch.cuda.graph(graph):
            count += 1
            yield
        graph.replay()
        assert self.get(count) == 2


class JAX:
    """With its default settings, under which it has no 64-bit types."""

    def __init__(self):
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        self._jax = importlib.import_module("jax")

    def put(self, values, view=lambda whole: whole):
        return view(self._jax.numpy.asarray(values))

    def take(self, answer):
        return self._jax.numpy.from_dlpack(answer)

    def get(self, tensor):
        return np.asarray(tensor)

    def address(self, tensor):
        return tensor.unsafe_buffer_pointer()

    def copy_slowly(self, target, source):
        pytest.skip("JAX's arrays never change")

    def capturing(self):
        pytest.skip("JAX has no call that captures a graph")


def opened(library):
    if library is StandIn and REAL:
        pytest.skip("CUDA's own driver is here, so its stand-in cannot be loaded")
    if library is StandIn and "COPSE_TEST_CUDA" not in os.environ:
        pytest.skip("the stand-in for CUDA's driver needs the environment that CTest sets")
    if library is not StandIn and not REAL:
        pytest.skip(f"sharing memory with {library.__name__} needs an NVIDIA card")
    if library is not StandIn:
        pytest.importorskip({CuPy: "cupy", PyTorch: "torch", JAX: "jax"}[library])
    return library()
