"""Pairs, and the places that state them."""

from collections import defaultdict

from sqlite_utils import Database

from bootie.store.reports import Row


def rows(db: Database, label: str | None) -> list[Row]:
    return list(db.query("select * from pairs where :l is null or label = :l", {"l": label}))


def edges(db: Database) -> list[Row]:
    """Return the held pairs, merged, with keys that are equal for all of a thing's names."""
    sql = """
        select
            coalesce(heads.canonical, head_key) as head_key,
            coalesce(heads.canonical, head) as head,
            coalesce(tails.canonical, tail_key) as tail_key,
            coalesce(tails.canonical, tail) as tail,
            label, min(iteration) as iteration, max(score) as score, sum(mentions) as mentions,
            head_key as head_term, tail_key as tail_term
        from keyed_pairs
        left join canonical_names as heads on heads.key = keyed_pairs.head_key
        left join canonical_names as tails on tails.key = keyed_pairs.tail_key
        where status in ('seed', 'accepted', 'promoted') group by 1, 3, label
    """
    return list(db.query(sql))


def written_as(db: Database, head: str, tail: str) -> list[tuple[str, str]]:
    """Return the key and text of each pair that a mention writes so, perhaps with a short name."""
    sql = """
        select distinct key, (select text from findings where key = pair_spans.key)
        from pair_spans join sentences as s on s.id = sentence
        where substr(text, head_start - s.start_char + 1, head_end - head_start) = ? collate nocase
        and substr(text, tail_start - s.start_char + 1, tail_end - tail_start) = ? collate nocase
    """
    return [row for row in db.execute(sql, [head, tail]) if row[1]]


def evidence(db: Database) -> dict[tuple[str, str], set[str]]:
    """Return the patterns that spoke for each pair, by its key and label."""
    sql = """
        select findings.key, label, support.key from findings
        join iteration_log on iteration_log.id = iteration_id
        join support on support.finding = findings.id where kind = 'pair' and not rewound
    """
    found = defaultdict(set)
    for key, label, pattern in db.execute(sql):
        found[key, label].add(pattern)
    return found
