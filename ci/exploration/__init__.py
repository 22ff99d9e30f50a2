"""The measurement behind ci/explore."""
