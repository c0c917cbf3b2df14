"""The kernels that Python calls. Importing their modules would load Numba, so they are only named here."""

from w2vtui.kernels.loader import Kernel

add_contexts = Kernel("contexts", "add_contexts")
expand = Kernel("text", "expand")
intern = Kernel("text", "intern")
plan_tickets = Kernel("cuda_plan", "plan_tickets")
train_blocks = Kernel("train", "train_blocks")
