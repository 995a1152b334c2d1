"""The systems of one run or of several are compared here, by paired tests."""
