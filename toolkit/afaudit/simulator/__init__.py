"""A seeded, simulated org: rows in Salesforce's own shape, and the truth that was planted."""

from afaudit.simulator.org import SimulatedOrg, simulate
from afaudit.simulator.scenario import Agent, Defect, Fault, Scenario, demo_scenario

__all__ = ["Agent", "Defect", "Fault", "Scenario", "SimulatedOrg", "demo_scenario", "simulate"]
