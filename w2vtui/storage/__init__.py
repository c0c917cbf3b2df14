"""The model file and other tools' formats."""
