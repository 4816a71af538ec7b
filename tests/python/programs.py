"""Programs that several test files use."""

from pathlib import Path

EVERY_NODE = (Path(__file__).parents[1] / "compare" / "every_node.ir").read_text()

SCALE = """\
function scale (in A: float32[n], out B: float32[n], n: int32) {
  serial for (i, 0, n) {
    B[i] = A[i] * 2.0f
  }
}"""

MATMUL = """\
function matmul (in A: float32[6, 7], in B: float32[7, 5], out C: float32[6, 5]) {
  for (i, 0, 6) for (j, 0, 5) {
    ScheduleBlock(C_init) { C[i, j] = 0.0f }
    for (k, 0, 7) ScheduleBlock(C) { C[i, j] = C[i, j] + A[i, k] * B[k, j] }
  }
}"""
