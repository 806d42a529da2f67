"""The parts of suite.py. They are a package so that their names cannot clash with a course's modules."""
