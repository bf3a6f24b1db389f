"""The project file. All of bootie's SQL is here."""
