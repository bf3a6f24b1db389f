"""The methods that give the review page its views, a page of rows at a time."""

from bootie.project.base import Base


class Browsing(Base):
    pass
