"""What `import w2vtui` offers."""

from w2vtui.api.functions import load, resume, train
from w2vtui.api.model import Model
from w2vtui.api.sweeping import sweep
from w2vtui.vectors.vectors import Vectors

__all__ = ["Model", "Vectors", "load", "resume", "sweep", "train"]
