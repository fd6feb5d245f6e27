"""The starts, shakes and descents of the location models."""
