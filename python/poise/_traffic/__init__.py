"""Traffic equilibrium on road networks."""

from poise._traffic.assign import assign_traffic
from poise._traffic.result import TrafficResult
from poise._traffic.routes import Routes

__all__ = ["Routes", "TrafficResult", "assign_traffic"]
