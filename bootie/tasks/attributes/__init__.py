"""Infobox attributes, after Kylin (Wu and Weld, 2007): known values teach how to find the rest."""
