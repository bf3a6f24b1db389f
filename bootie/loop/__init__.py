"""The bootstrapping loop and the methods that it runs."""
