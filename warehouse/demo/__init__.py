"""Simulated data whose truth is known, and a warehouse made from it."""

from liftdb.demo.build import build_demo

__all__ = ["build_demo"]
