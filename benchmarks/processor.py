"""The processor's name, and the features that decide how fast a model runs on it."""

import platform
import re
from pathlib import Path

FEATURES = {
    "avx2": "AVX2",
    "avx512f": "AVX-512",
    "avx_vnni": "VNNI",
    "avx512_vnni": "VNNI",
    "amx_int8": "AMX",
    "asimddp": "dot products",
    "i8mm": "int8 matrix products",
    "avx512_bf16": "bfloat16",
    "bf16": "bfloat16",
}


def features() -> list[str]:
    """List the features that Linux reports. Other systems report none."""
    flags = _cpuinfo("flags|Features").split()
    return list(dict.fromkeys(name for flag, name in FEATURES.items() if flag in flags))


def describe() -> str:
    from joblib import cpu_count

    name = _cpuinfo("model name") or platform.processor() or platform.machine()
    return f"{cpu_count()} cores of {name}, with {', '.join(features()) or 'unknown features'}"


def _cpuinfo(key: str) -> str:
    path = Path("/proc/cpuinfo")
    match = re.search(rf"^(?:{key})\s*: (.*)", path.read_text(), re.MULTILINE) if path.exists() else None
    return match[1] if match else ""
