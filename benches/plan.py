"""What one run of the benchmark measures, and for how long."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Plan:
    parts: list[str]
    # The documents that are served, and those that `check` and `diff` read.
    served: list[str]
    compiled: list[str]
    # For the throughput of wholeapi's reads, and for that of anything else.
    long_seconds: float
    seconds: float
    # The least time that a bystander is watched under each load.
    crowded_seconds: float
    # Multiplies counts and times.
    scale: float = 1
    without: list[str] = field(default_factory=list)
    # Where built servers are kept between runs.
    servers: Path | None = None

    def count(self, usual: int) -> int:
        return max(1, round(usual * self.scale))


def full() -> Plan:
    parts = ["stdio", "http", "script", "subcommands", "compiler", "load", "crowding", "store"]
    sizes = ["small", "large", "tenfold"]
    return Plan(parts, [*sizes, "github"], sizes, long_seconds=300, seconds=30, crowded_seconds=15)


def short() -> Plan:
    parts = ["stdio", "script", "compiler", "load", "crowding"]
    return Plan(parts, ["small", "github"], ["tenfold"], long_seconds=10, seconds=8, crowded_seconds=5)
