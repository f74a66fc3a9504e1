"""Run a SavedModel in TensorFlow's C++ loader, the one in TF Serving, through its C API.

As a program, it reads pickled calls and writes their answers. It imports neither TensorFlow's
Python, nor Keras, nor logo_embed, so a version can lean on none of them.
"""

import ctypes
import pickle
import sys
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_void_p
from importlib.util import find_spec
from pathlib import Path

import numpy as np

UINT8, STRING = 4, 7
STRING_SIZE = 24  # Of a TF_TString.


class Output(ctypes.Structure):
    _fields_ = (("operation", c_void_p), ("index", c_int))


class Address(c_void_p):
    """ctypes would turn a plain c_void_p into an int, and cut it to 32 bits on the way back."""


class Session:
    def __init__(self, folder):
        home = Path(find_spec("tensorflow").origin).parent
        self.library = ctypes.CDLL(str(next(home.glob("libtensorflow_cc.*"))))
        self.status, self.graph = self.call("NewStatus"), self.call("NewGraph")
        options, tags = self.call("NewSessionOptions"), (c_char_p * 1)(b"serve")
        loading = options, None, folder.encode(), tags, 1, self.graph, None
        self.session = self.check("LoadSessionFromSavedModel", *loading)

    def call(self, name, *arguments, gives=Address):
        function = getattr(self.library, f"TF_{name}")
        function.restype = gives
        return function(*arguments)

    def check(self, name, *arguments):
        result = self.call(name, *arguments, self.status)
        if self.call("GetCode", self.status, gives=c_int):
            raise RuntimeError(self.call("Message", self.status, gives=c_char_p).decode())
        return result

    def run(self, feed, value, fetches):
        """The arrays named by the values of `fetches`, or the message of the failure."""
        results = (Address * len(fetches))()
        given = self.find([feed]), (Address * 1)(self.to_tensor(value)), 1
        wanted = self.find(fetches.values()), results, len(fetches)
        try:
            self.check("SessionRun", self.session, None, *given, *wanted, None, 0, None)
        except RuntimeError as error:
            return str(error)
        return dict(zip(fetches, map(self.to_array, results), strict=True))

    def find(self, names):
        parts = [name.encode().split(b":") for name in names]
        found = [(self.call("GraphOperationByName", self.graph, op), int(i)) for op, i in parts]
        return (Output * len(found))(*found)

    def to_tensor(self, array):
        kind, width = (STRING, STRING_SIZE) if array.dtype == object else (UINT8, 1)
        shape, size = (c_int64 * array.ndim)(*array.shape), c_size_t(array.size * width)
        tensor = self.call("AllocateTensor", kind, shape, array.ndim, size)
        start = self.call("TensorData", tensor).value
        if kind == UINT8:
            ctypes.memmove(start, array.tobytes(), array.size)
            return tensor
        for place, text in enumerate(array.flat):
            self.call("StringInit", cell := Address(start + place * STRING_SIZE))
            self.call("StringCopy", cell, text, c_size_t(len(text)))
        return tensor

    def to_array(self, tensor):
        axes = range(self.call("NumDims", tensor, gives=c_int))
        shape = [self.call("Dim", tensor, axis, gives=c_int64) for axis in axes]
        start, count = self.call("TensorData", tensor).value or 0, int(np.prod(shape))
        if self.call("TensorType", tensor, gives=c_int) != STRING:
            return np.frombuffer(ctypes.string_at(start, 4 * count), "float32").reshape(shape)
        cells = [Address(start + place * STRING_SIZE) for place in range(count)]
        return np.array([self.to_text(cell) for cell in cells], str).reshape(shape)

    def to_text(self, cell):
        size = self.call("StringGetSize", cell, gives=c_size_t)
        return ctypes.string_at(self.call("StringGetDataPointer", cell), size).decode()


if __name__ == "__main__":
    session = Session(sys.argv[1])
    answers = [session.run(*call) for call in pickle.load(sys.stdin.buffer)]
    assert not {"tensorflow", "keras", "logo_embed"} & set(sys.modules)
    pickle.dump(answers, sys.stdout.buffer)
