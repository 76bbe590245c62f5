"""The models behind uplift, and the tests of an experiment's rows."""
