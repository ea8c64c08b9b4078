"""Road networks for the benchmarks: public ones, and generated cities."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import numpy as np

PUBLIC = (
    "SiouxFalls",
    "Anaheim",
    "Barcelona",
    "ChicagoSketch",
    "BerlinCenter",
    "AustinSdb",
    "TerrassaAsym",
    "HessenAsym",
)


class Case(NamedTuple):
    name: str
    net: Path
    trips: Path
    toll_factor: float = 0
    distance_factor: float = 0

    def tagged_net(self) -> str:
        """The text of the network's file, with the factors as tags."""
        tags = f"<TOLL FACTOR> {self.toll_factor}\n<DISTANCE FACTOR> {self.distance_factor}\n"
        return tags + self.net.read_text()


def public(data: Path, name: str) -> Case:
    files = [data / "traffic" / name / f"{name}_{kind}.tntp" for kind in ("net", "trips")]
    return Case(name, *files, *((0.02, 0.04) if name == "ChicagoSketch" else ()))


def city(folder: Path, zones: int, crossings_per_zone: int = 3, seed: int = 0) -> Case:
    """Writes a grid of streets, every fifth an avenue, with trips between all pairs of zones.

    Demand falls with distance, so that the congestion is much the same at any size.
    """
    random = np.random.default_rng(seed)
    side = round((zones * crossings_per_zone) ** 0.5)
    grid = np.arange(side * side).reshape(side, side)
    tails = np.concatenate([grid[:, :-1], grid.T[:, :-1]]).ravel()
    heads = np.concatenate([grid[:, 1:], grid.T[:, 1:]]).ravel()
    avenue = np.tile(np.repeat(np.arange(side) % 5 == 2, side - 1), 2)
    times = random.uniform(0.7, 1.3, len(tails)) * np.where(avenue, 1, 2)
    capacities = np.where(avenue, 3000, 800)
    homes = random.choice(side * side, zones, replace=False)
    roads = [
        *zip(tails + zones + 1, heads + zones + 1, capacities, times, strict=True),
        *((zone + 1, home + zones + 1, 1e5, 1) for zone, home in enumerate(homes)),
    ]
    case = Case(
        f"city{zones}", folder / f"city{zones}_net.tntp", folder / f"city{zones}_trips.tntp"
    )
    with case.net.open("w") as file:
        file.write(f"<NUMBER OF ZONES> {zones}\n<NUMBER OF NODES> {zones + side * side}\n")
        file.write(f"<FIRST THRU NODE> {zones + 1}\n<NUMBER OF LINKS> {2 * len(roads)}\n")
        file.write("<END OF METADATA>\n")
        for a, b, capacity, time in roads:
            file.writelines(
                f"{u} {v} {capacity} 1 {time:.4f} 0.15 4 0 0 1 ;\n" for u, v in ((a, b), (b, a))
            )
    row, column = np.divmod(homes, side)
    with case.trips.open("w") as file:
        file.write(f"<NUMBER OF ZONES> {zones}\n<END OF METADATA>\n")
        for zone in range(zones):
            distance = np.hypot(row - row[zone], column - column[zone]) / crossings_per_zone**0.5
            pull = random.uniform(0.5, 1.5, zones) / (3 + distance) ** 4
            demand = 3500 / crossings_per_zone**0.5 * (crossings_per_zone / 3) * pull / pull.sum()
            file.write(f"Origin {zone + 1}\n")
            file.writelines(f"{to} : {trips:.4g};\n" for to, trips in enumerate(demand, 1))
    return case
