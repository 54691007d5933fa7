"""The second engine: any model of transformers, on a GPU or on the CPU. Only its modules import PyTorch."""

from importlib.util import find_spec

from lexmesh_core.errors import InputError
from lexmesh_services.service import CPU


def precision_on(device: str) -> str:
    """Name the type of the weights on `device`. Processors are slow in half precision."""
    return "float32" if device == CPU else "float16"


def check_available(device: str, cause: str) -> None:
    """Raise `InputError` unless the engine is installed and `device` is there. `cause` says why it is needed."""
    if not all(map(find_spec, ("torch", "transformers"))):
        raise InputError(
            f"{cause} That needs the transformers engine: run `pip install '.[transformers]'` in lexmesh's repository."
        )
    if device == CPU:
        return
    import torch

    if (count := torch.cuda.device_count() if torch.cuda.is_available() else 0) <= int(device.partition(":")[2] or 0):
        found = f"finds {count} CUDA device(s)" if torch.version.cuda else "was built without CUDA"
        raise InputError(
            f"there is no device {device}: PyTorch {torch.__version__} {found}. "
            "Check the driver, the build of PyTorch and CUDA_VISIBLE_DEVICES, or leave out --device."
        )
