"""Write a network straight into LiteRT's format, with NumPy's names for its operations.

TensorFlow's converter needs half a minute and 6 GB for a vision transformer. This needs neither
it nor TensorFlow. `networks/replay.py` runs the same file in TensorFlow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

Shape = tuple[int, ...]

_TYPES = {name: getattr(schema.TensorType, name.upper()) for name in ("float32", "int32", "int8")}


class Quantised(NamedTuple):
    """A matrix in 8 bits: each row of `steps` times its `scale`."""

    steps: np.ndarray
    scales: np.ndarray

    @classmethod
    def round(cls, matrix: np.ndarray) -> Quantised:
        scales = np.maximum(np.abs(matrix).max(axis=1) / 127, 1e-12).astype("float32")
        return cls(np.rint(matrix / scales[:, None]).astype("int8"), scales)


@dataclass(frozen=True, eq=False)
class Node:
    """A tensor of a graph. Its shape is for one picture, and its first axis grows with a batch."""

    graph: Graph
    index: int
    shape: Shape

    def __add__(self, other: Operand) -> Node:
        return self.graph.combine("ADD", self, other)

    def __sub__(self, other: Operand) -> Node:
        return self.graph.combine("SUB", self, other)

    def __mul__(self, other: Operand) -> Node:
        return self.graph.combine("MUL", self, other)

    def __truediv__(self, other: Operand) -> Node:
        return self.graph.combine("DIV", self, other)

    def __matmul__(self, other: Node) -> Node:
        shape = (*self.shape[:-1], other.shape[-1])
        return self.graph.apply("BATCH_MATMUL", [self, other], shape, schema.BatchMatMulOptionsT())

    def reshape(self, *shape: int) -> Node:
        """The first axis takes what the others leave."""
        found = np.empty(self.shape, bool).reshape(-1, *shape).shape
        return self.graph.apply("RESHAPE", [self, np.array([-1, *shape], "int32")], found)

    def transpose(self, *axes: int) -> Node:
        shape = tuple(self.shape[axis] for axis in axes)
        return self.graph.apply("TRANSPOSE", [self, np.array(axes, "int32")], shape)

    def mean(self) -> Node:
        """This and the other reductions are along the last axis, which they keep."""
        return self._reduce("MEAN")

    def sum(self) -> Node:
        return self._reduce("SUM")

    def max(self) -> Node:
        return self._reduce("REDUCE_MAX")

    def min(self) -> Node:
        return self._reduce("REDUCE_MIN")

    def softmax(self) -> Node:
        return self.graph.apply("SOFTMAX", [self], self.shape, schema.SoftmaxOptionsT(beta=1))

    def gelu(self) -> Node:
        return self.graph.apply("GELU", [self], self.shape, schema.GeluOptionsT(approximate=True))

    def relu(self) -> Node:
        return self.graph.apply("RELU", [self], self.shape)

    def sqrt(self) -> Node:
        return self.graph.apply("SQRT", [self], self.shape)

    def rsqrt(self) -> Node:
        return self.graph.apply("RSQRT", [self], self.shape)

    def square(self) -> Node:
        return self.graph.apply("SQUARE", [self], self.shape)

    def dense(self, matrix: np.ndarray | Quantised, bias: np.ndarray | None = None) -> Node:
        """x Mᵀ + b, along the last axis."""
        kernel = self.graph.store(matrix)
        if isinstance(matrix, Quantised) and self.graph.exact:
            kernel = self.graph.apply("DEQUANTIZE", [kernel], kernel.shape)
        operands = [self, kernel, np.zeros(kernel.shape[0]) if bias is None else bias]
        options = schema.FullyConnectedOptionsT(keepNumDims=True, asymmetricQuantizeInputs=True)
        shape = (*self.shape[:-1], kernel.shape[0])
        return self.graph.apply("FULLY_CONNECTED", operands, shape, options)

    def _reduce(self, operation: str) -> Node:
        axis, options = np.array([len(self.shape) - 1], "int32"), schema.ReducerOptionsT(True)
        return self.graph.apply(operation, [self, axis], (*self.shape[:-1], 1), options)


Operand = Node | np.ndarray | Quantised | float


class Graph:
    """A network that is being written, from its `input` on.

    Unless it is `exact`, what meets a `Quantised` matrix is rounded to 8 bits too, which recent
    processors multiply several times as fast.
    """

    def __init__(self, shape: Shape, *, exact: bool) -> None:
        self.exact = exact
        self._tensors, self._operators = list[schema.TensorT](), list[schema.OperatorT]()
        self._buffers, self._operations = [schema.BufferT()], list[str]()
        self.input = self._add_tensor((1, *shape), name="pictures", shapeSignature=[-1, *shape])

    def combine(self, operation: str, first: Node, second: Operand) -> Node:
        """Arithmetic on two tensors, which broadcast."""
        other = self.store(second)
        options = getattr(schema, f"{operation.title()}OptionsT")()
        shape = np.broadcast_shapes(first.shape, other.shape)
        return self.apply(operation, [first, other], shape, options)

    def concatenate(self, parts: Sequence[Node]) -> Node:
        """Along the last axis."""
        shape = (*parts[0].shape[:-1], sum(part.shape[-1] for part in parts))
        return self.apply("CONCATENATION", parts, shape, schema.ConcatenationOptionsT(axis=-1))

    def apply(
        self, operation: str, operands: Sequence[Operand], shape: Shape, options: Any = None
    ) -> Node:
        """Add one of LiteRT's built-in operations, by its name in the schema."""
        if operation not in self._operations:
            self._operations.append(operation)
        inputs, result = [self.store(each).index for each in operands], self._add_tensor(shape)
        kind = type(options).__name__.removesuffix("T") if options else "NONE"
        self._operators.append(
            schema.OperatorT(
                opcodeIndex=self._operations.index(operation),
                inputs=inputs,
                outputs=[result.index],
                builtinOptionsType=getattr(schema.BuiltinOptions, kind),
                builtinOptions=options,
            )
        )
        return result

    def store(self, value: Operand) -> Node:
        """A constant as a tensor."""
        if isinstance(value, Node):
            return value
        if isinstance(value, Quantised):
            array, zeros = value.steps, np.zeros(len(value.scales), "int64")
            scales = schema.QuantizationParametersT(scale=value.scales, zeroPoint=zeros)
        else:
            array, scales = np.asarray(value), None
            array = array if array.dtype == "int32" else array.astype("float32")
        self._buffers.append(schema.BufferT(data=array.ravel().view("uint8")))
        return self._add_tensor(
            array.shape,
            type=_TYPES[array.dtype.name],
            buffer=len(self._buffers) - 1,
            quantization=scales,
        )

    def finish(self, output: Node) -> bytes:
        """The file that computes `output`."""
        codes = [getattr(schema.BuiltinOperator, name) for name in self._operations]
        model = schema.ModelT(
            version=3,
            operatorCodes=[
                schema.OperatorCodeT(min(code, 127), builtinCode=code) for code in codes
            ],
            subgraphs=[
                schema.SubGraphT(self._tensors, [self.input.index], [output.index], self._operators)
            ],
            buffers=self._buffers,
        )
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())

    def _add_tensor(self, shape: Shape, **fields: Any) -> Node:
        self._tensors.append(schema.TensorT(shape=list(shape), **fields))
        return Node(self, len(self._tensors) - 1, shape)


class Program(NamedTuple):
    """What a file computes. Tensors go by their numbers."""

    input: int
    shape: Shape  # Of one picture.
    constants: dict[int, np.ndarray | Quantised]
    steps: list[tuple[str, list[int], int]]  # Each operation's name, operands and result.
    output: int


def read_graph(litert: bytes) -> Program:
    """The contents of a file that a `Graph` wrote."""
    model = schema.ModelT.InitFromPackedBuf(litert, 0)
    (graph,), types = model.subgraphs, {code: name for name, code in _TYPES.items()}
    names = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
    operations = [names[each.builtinCode] for each in model.operatorCodes]

    def read(tensor: schema.TensorT) -> np.ndarray | Quantised:
        array = model.buffers[tensor.buffer].data.view(types[tensor.type]).reshape(tensor.shape)
        return (
            Quantised(array, np.asarray(tensor.quantization.scale))
            if tensor.quantization
            else array
        )

    return Program(
        input=int(graph.inputs[0]),
        shape=tuple(graph.tensors[graph.inputs[0]].shape[1:].tolist()),
        constants={i: read(tensor) for i, tensor in enumerate(graph.tensors) if tensor.buffer},
        steps=[
            (operations[each.opcodeIndex], each.inputs.tolist(), int(each.outputs[0]))
            for each in graph.operators
        ],
        output=int(graph.outputs[0]),
    )
