"""Relations: pairs of terms. A project of terms may have them too."""
