"""The default method, in which patterns, spelling, meaning and boundaries must agree."""
