"""Queries that only read. They need nothing but SQLite, so they answer at once."""

from collections import defaultdict
from typing import Any

from sqlite_utils import Database

from bootie.entries import HELD, REMOVED, is_relational
from bootie.errors import BootieError, quoted
from bootie.labels import label_key

Row = dict[str, Any]


def labels(db: Database) -> list[str]:
    return [row[0] for row in db.execute("select distinct label from standing order by label")]


def known_label(db: Database, label: str) -> str:
    """Return the project's own spelling of a label."""
    known = labels(db)
    matches = [name for name in known if label_key(name) == label_key(label)]
    if not matches:
        raise BootieError(
            f'There is no label "{label}"; the project has {quoted(known, 20) or "none"}.\n'
            'Correct --label, or make the label with "bootie add".'
        )
    return label if label in matches else matches[0]


def terms(db: Database, label: str | None) -> list[Row]:
    return list(db.query("select * from terms where :l is null or label = :l", {"l": label}))


def patterns(db: Database, label: str | None) -> list[Row]:
    return list(db.query("select * from patterns where :l is null or label = :l", {"l": label}))


def label_counts(db: Database, label: str | None) -> list[Row]:
    sql = """
        select
            label,
            sum(status = 'seed') as seeds,
            sum(kind = 'term' and status in ('promoted', 'accepted')) as terms,
            sum(kind = 'pair' and status in ('promoted', 'accepted')) as pairs,
            sum(kind = 'pattern' and status in ('promoted', 'accepted')) as patterns,
            sum(status = 'rejected') as rejected,
            sum(status = 'withdrawn') as withdrawn
        from standing where :l is null or label = :l group by label order by label
    """
    return list(db.query(sql, {"l": label}))


def count_held(db: Database, kind: str) -> int:
    view = {"term": terms, "pattern": patterns}[kind]
    return sum(row["status"] in HELD for row in view(db, None))


def unmatched_seeds(db: Database) -> list[str]:
    sql = """
        select term from terms where status = 'seed' and mentions = 0
        union all
        select head || ' → ' || tail from pairs where status = 'seed' and mentions = 0
        union all
        select text from standing where kind = 'document' and status = 'seed'
        and substr(key, 1, 24) not in (select digest from documents)
    """
    return [row[0] for row in db.execute(sql)]


def doubted_seeds(db: Database, label: str | None) -> list[Row]:
    """Return the seeds that the latest iteration found to be unlike the rest of their label."""
    sql = """
        select text as term, label, json_extract(value, '$.cause') as cause
        from json_each((
            select doubted_seeds from iteration_log where not rewound order by id desc limit 1
        )) join standing on standing.key = json_extract(value, '$.key')
            and label = json_extract(value, '$.label')
        where kind = 'term' and status = 'seed' and (:l is null or label = :l)
    """
    return list(db.query(sql, {"l": label}))


def last_iteration(db: Database) -> Row | None:
    return next(db.query("select * from iterations order by iteration desc limit 1"), None)


def entries(db: Database, kind: str, key: str) -> list[Row]:
    """Return where a term or pattern stands under each label, with its latest promotion."""
    sql = """
        select
            standing.*, findings.detail,
            coalesce(json_extract(findings.detail, '$.method'), method) as method,
            promotion.id as promotion, promotion.detail as promotion_detail
        from standing
        left join findings on findings.id = standing.finding
        left join iteration_log on iteration_log.id = findings.iteration_id
        left join findings as promotion on promotion.id = (
            select max(found.id) from findings as found
            join iteration_log as log on log.id = found.iteration_id
            where found.kind = :kind and found.key = :key and found.label = standing.label
            and found.status = 'promoted' and not log.rewound
        )
        where standing.kind = :kind and standing.key = :key
        order by standing.status in ('rejected', 'withdrawn'), standing.label
    """
    return list(db.query(sql, {"kind": kind, "key": key}))


def is_decided(db: Database, key: str) -> bool:
    sql = "select max(id), status from decisions where key = ? and not undone"
    return db.execute(sql, [key]).fetchone()[1] not in (None, REMOVED)


def support(db: Database, finding: int) -> list[Row]:
    """Return what spoke for a finding, strongest first, each with an example if one is left."""
    sql = """
        select
            support.key, support.text, sentences, min(examples.sentence),
            documents.id as document, sentences.text as sentence,
            examples.start_char, examples.end_char, sentences.start_char as sentence_start
        from support
        left join examples on examples.support = support.id
        left join sentences on sentences.id = examples.sentence
        left join documents on documents.number = sentences.document
        where finding = ? group by support.id order by support.id
    """
    return list(db.query(sql, [finding]))


def scored_entries(db: Database) -> list[Row]:
    """Return every term and term pattern that has a status, with any method that scored it."""
    sql = """
        select standing.*, coalesce(json_extract(detail, '$.method'), method) as method
        from standing
        left join findings on findings.id = standing.finding
        left join iteration_log on iteration_log.id = findings.iteration_id
        order by standing.key, standing.label
    """
    return [row for row in db.query(sql) if not is_relational(row["kind"], row["key"])]


def labels_by_term(db: Database) -> dict[str, list[str]]:
    """Return the labels that hold each term, by its key."""
    found: dict[str, list[str]] = {}
    for row in scored_entries(db):
        if row["kind"] == "term" and row["status"] in HELD:
            found.setdefault(row["key"], []).append(row["label"])
    return found


def relations(db: Database) -> list[str]:
    """Return the labels that are relations."""
    rows = db.execute("select kind, key, label from standing where kind in ('pair', 'pattern')")
    return sorted({label for kind, key, label in rows if is_relational(kind, key)})


def spellings(db: Database) -> list[tuple[str, str, bool]]:
    """Return each term's key with each of its spellings, and whether that is seen mid-sentence."""
    sql = """
        select
            key,
            substr(text, m.start_char - s.start_char + 1, m.end_char - m.start_char) as spelling,
            max(m.start_char > s.start_char + 1)
        from mention_spans as m join sentences as s on s.id = m.sentence group by key, spelling
    """
    return db.execute(sql).fetchall()


def mentions_in(db: Database, document: str, label: str) -> list[Row]:
    """Return a label's terms in one document, oldest first, each with its first mention."""
    sql = """
        select
            standing.key, standing.text, count(*) as sentences, documents.id as document,
            min(m.start_char) as start_char, m.end_char,
            sentences.text as sentence, sentences.start_char as sentence_start
        from standing cross join documents
        cross join mention_spans as m on m.key = standing.key and m.document = documents.number
        join sentences on sentences.id = m.sentence
        where kind = 'term' and status in ('seed', 'accepted', 'promoted')
        and documents.id = ? and label = ? group by standing.key order by iteration, count(*) desc
    """
    return list(db.query(sql, [document, label]))


def pair_rows(db: Database, label: str | None) -> list[Row]:
    return list(db.query("select * from pairs where :l is null or label = :l", {"l": label}))


def pair_edges(db: Database) -> list[Row]:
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


def pairs_written_as(db: Database, head: str, tail: str) -> list[tuple[str, str]]:
    """Return the key and text of each pair that a mention writes so, perhaps with a short name."""
    sql = """
        select distinct key, (select text from findings where key = pair_spans.key)
        from pair_spans join sentences as s on s.id = sentence
        where substr(text, head_start - s.start_char + 1, head_end - head_start) = ? collate nocase
        and substr(text, tail_start - s.start_char + 1, tail_end - tail_start) = ? collate nocase
    """
    return [row for row in db.execute(sql, [head, tail]) if row[1]]


def pair_evidence(db: Database) -> dict[tuple[str, str], set[str]]:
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
