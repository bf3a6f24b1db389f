"""Bringing a file to the present format, which `tables.sql` and `views.sql` define.

A new table, index or view needs only those files and a higher `FORMAT`. Anything else, such as a
table's new column, also needs a step in `upgrade` for the formats before it.
"""

import re
from importlib.resources import files

from sqlite_utils import Database

FORMAT = 10

# Every release takes the number of these rows as the format, and refuses one that is too high.
_COUNT_FORMAT = f"""
    create table if not exists _sqlite_migrations (
        id integer primary key, migration_set text, name text, applied_at text
    );
    with recursive formats (n) as (select 1 union all select n + 1 from formats where n < {FORMAT})
    insert or ignore into _sqlite_migrations select n, 'bootie', 'format ' || n, null from formats;
"""


def format_of(db: Database) -> int:
    return db.execute("select count(*) from _sqlite_migrations").fetchone()[0]


def upgrade(db: Database) -> None:
    """Change all or nothing. An empty file gets the whole schema."""
    tables, views = (
        (files(__package__) / name).read_text(encoding="utf-8")
        for name in ("tables.sql", "views.sql")
    )
    # Only bootie's own, as the user may have added views.
    ours = re.findall(r"^create (view|trigger) (\w+)", views, re.MULTILINE)
    drops = "".join(f"drop {kind} if exists {name};" for kind, name in ours)
    db.conn.executescript(f"begin immediate; {drops} {tables} {views} {_COUNT_FORMAT} commit;")
