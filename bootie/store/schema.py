"""The schema, as migrations. A released migration never changes; add another after it."""

from contextlib import closing
from functools import cache

from sqlite_utils import Database, Migrations

migrations = Migrations("bootie")


@cache
def count_migrations() -> int:
    with closing(Database(memory=True, execute_plugins=False)) as empty:
        return len(migrations.pending(empty))


def _execute(db: Database, script: str) -> None:
    # One at a time, because `executescript` would commit the migration's transaction.
    for statement in script.split(";"):
        db.execute(statement)


_TABLES = """
create table settings (name text primary key, value text not null);

create table documents (
    number integer primary key autoincrement,
    id text not null unique,
    source text not null,
    meta text not null,
    digest text not null,
    text text not null
);
create index documents_by_digest on documents (digest);

create table parses (id integer primary key, arrays blob not null);

create table vectors (text text primary key, vector blob not null);

create table decisions (
    id integer primary key,
    batch integer not null,
    iteration integer not null,
    kind text not null,
    key text not null,
    text text not null,
    label text not null,
    status text not null,
    origin text not null,
    undone integer not null default 0
);

create table iteration_log (
    id integer primary key,
    iteration integer not null,
    method text not null,
    settings text not null,
    doubted_seeds text not null,
    stop_reason text,
    rewound integer not null default 0
);

create table findings (
    id integer primary key,
    iteration_id integer not null references iteration_log,
    kind text not null,
    key text not null,
    text text not null,
    label text not null,
    status text not null,
    score real,
    detail text not null
);

create table support (
    id integer primary key,
    finding integer not null references findings,
    key text not null,
    text text not null,
    sentences integer not null
);
create index support_by_finding on support (finding);

create table sentences (
    id integer primary key,
    document integer not null references documents on delete cascade,
    start_char integer not null,
    end_char integer not null,
    text text not null,
    unique (document, start_char, end_char)
);

create table examples (
    support integer not null references support,
    sentence integer not null references sentences on delete cascade,
    start_char integer not null,
    end_char integer not null,
    primary key (support, sentence, start_char, end_char)
) without rowid;
create index examples_by_sentence on examples (sentence);

create table mention_spans (
    key text not null,
    document integer not null,
    start_char integer not null,
    end_char integer not null,
    sentence integer not null,
    primary key (key, document, start_char)
) without rowid
"""

_VIEWS = """
create view iterations as
select iteration, method, settings, stop_reason from iteration_log where not rewound;

create view standing as
with decided as (
    select max(id) as id, kind, key, label, text, status, iteration, origin
    from decisions where not undone group by kind, key, label
), found as (
    select max(findings.id) as id, kind, key, label, text, status, iteration, score
    from findings join iteration_log on iteration_log.id = iteration_id
    where not rewound group by kind, key, label
)
select
    kind, key, label, decided.text, decided.status, origin, found.id as finding,
    case when decided.status = 'seed' then 0 else coalesce(
        found.iteration,
        min(decided.iteration, (select coalesce(max(iteration), 0) from iterations))
    ) end as iteration,
    case decided.status
        when 'seed' then 1.0
        when 'accepted' then coalesce(score, 1.0)
        else coalesce(score, 0.0)
    end as score
from decided left join found using (kind, key, label)
where decided.status != 'removed'
union all
select kind, key, label, found.text, found.status, '', found.id, found.iteration, score
from found left join decided using (kind, key, label)
where coalesce(decided.status, 'removed') = 'removed';

create view terms as
select
    text as term, label, iteration, score, status,
    case when status in ('seed', 'accepted', 'promoted')
        then (select count(*) from mention_spans where mention_spans.key = standing.key)
        else 0
    end as mentions
from standing where kind = 'term'
order by label, iteration, score desc, term;

create view patterns as
select text as pattern, label, iteration, score, status
from standing where kind = 'pattern'
order by label, iteration, score desc, pattern;

create view mentions as
select
    standing.text as term, label, documents.id as document,
    mention_spans.start_char, mention_spans.end_char, sentences.text as sentence
from standing
cross join mention_spans using (key)
join sentences on sentences.id = mention_spans.sentence
join documents on documents.number = mention_spans.document
where kind = 'term' and status in ('seed', 'accepted', 'promoted');

create view evidence as
select findings.text as term, label, support.text as pattern, iteration, sentences
from findings
join iteration_log on iteration_log.id = iteration_id
join support on support.finding = findings.id
where kind = 'term' and not rewound;

create view evidence_sentences as
select
    findings.text as term, label, support.text as pattern, iteration, documents.id as document,
    examples.start_char, examples.end_char, sentences.text as sentence
from findings
join iteration_log on iteration_log.id = iteration_id
join support on support.finding = findings.id
join examples on examples.support = support.id
join sentences on sentences.id = examples.sentence
join documents on documents.number = sentences.document
where kind = 'term' and not rewound
"""


@migrations()
def m001_first_schema(db: Database) -> None:
    _execute(db, f"{_TABLES};{_VIEWS}")


@migrations()
def m002_tagger(db: Database) -> None:
    db.execute(
        "create table tagger (id integer primary key check (id = 1),"
        " basis text not null, settings text not null, arrays blob not null)"
    )


# A labelled document's key is its digest of 24 digits, a colon, and any start.
_LABELLINGS = """
create table labellings (
    iteration_id integer not null references iteration_log,
    document integer not null references documents on delete cascade,
    start_char integer not null,
    end_char integer not null,
    label text not null,
    score real not null,
    since integer not null,
    primary key (iteration_id, document, start_char)
) without rowid;
create index labellings_by_document on labellings (document);

create view document_labels as
with given as (
    select number, id, meta, label, cast(nullif(substr(key, 26), '') as integer) as start
    from standing join documents on digest = substr(key, 1, 24)
    where kind = 'document' and status in ('seed', 'accepted')
), latest as (
    select * from labellings
    where iteration_id = (select max(id) from iteration_log where not rewound)
), labels as (
    select
        documents.id as document, coalesce(given.label, latest.label) as label,
        iif(given.label is null, since, 0) as iteration,
        iif(given.label is null, score, 1.0) as score, start_char, end_char
    from latest join documents on documents.number = document
    left join given on given.number = document and coalesce(start, start_char) = start_char
    union all
    select id, label, 0, 1.0, start, null from given
    where number not in (select document from latest)
    and coalesce(cast(json_extract(meta, '$.start') as integer) = start, 1)
)
select distinct
    document, label, iteration, score,
    iif(is_sense, start_char, null) as start_char, iif(is_sense, end_char, null) as end_char
from labels, (select exists (select 1 from settings where name = 'words') as is_sense)
"""


@migrations()
def m003_labellings(db: Database) -> None:
    _execute(db, _LABELLINGS)


_ATTRIBUTES = """
create table extractors (
    iteration_id integer primary key references iteration_log,
    basis text not null,
    examples text not null,
    arrays blob not null
);

create table article_classes (
    iteration_id integer not null references iteration_log,
    document integer not null references documents on delete cascade,
    infobox text not null,
    infobox_from text not null,
    primary key (document, iteration_id)
) without rowid;

create table attribute_values (
    iteration_id integer not null references iteration_log,
    document integer not null references documents on delete cascade,
    name text not null,
    value text not null,
    score real not null,
    sentence text not null,
    start_char integer not null,
    end_char integer not null,
    primary key (document, iteration_id, name)
) without rowid;

create view attributes as
select
    documents.id as document, name, value, score, sentence,
    start_char, end_char, nullif(infobox, '') as infobox, iteration
from attribute_values
join article_classes using (document, iteration_id)
join documents on documents.number = attribute_values.document
join iteration_log on iteration_log.id = iteration_id
where iteration_id = (select max(id) from iteration_log where not rewound)
order by documents.id, name
"""

# Extractors are made of the articles' words, so none outlives an article that it may have read.
# And what was filled in must not stand beside values that the user has since given.
_ATTRIBUTE_TRIGGERS = (
    "create trigger forget_extractors after delete on documents begin delete from extractors; end",
    """
    create trigger forget_values after update of meta on documents when old.meta != new.meta
    begin
        delete from attribute_values where document = old.number;
        delete from article_classes where document = old.number;
        update extractors set basis = '';
    end
    """,
)


@migrations()
def m004_attributes(db: Database) -> None:
    _execute(db, _ATTRIBUTES)
    for statement in _ATTRIBUTE_TRIGGERS:
        db.execute(statement)


# A pair's key has a tab between its terms, and its text has an arrow.
_RELATIONS = """
create table pair_spans (
    key text not null,
    label text not null,
    pattern text not null,
    sentence integer not null references sentences on delete cascade,
    head_start integer not null,
    head_end integer not null,
    tail_start integer not null,
    tail_end integer not null
);
create index pair_spans_by_pair on pair_spans (key, label);
create index pair_spans_by_sentence on pair_spans (sentence);

create view keyed_pairs as
select
    substr(text, 1, instr(text, ' → ') - 1) as head, substr(text, instr(text, ' → ') + 3) as tail,
    label, iteration, score, status,
    (select count(*) from pair_spans as s where s.key = standing.key and s.label = standing.label)
        as mentions,
    key,
    substr(key, 1, instr(key, char(9)) - 1) as head_key,
    substr(key, instr(key, char(9)) + 1) as tail_key
from standing where kind = 'pair'
order by label, iteration, score desc, text;

create view pairs as select head, tail, label, iteration, score, status, mentions from keyed_pairs;

create view pair_mentions as
select
    head, tail, label, pattern, documents.id as document, sentences.text as sentence,
    head_start, head_end, tail_start, tail_end
from keyed_pairs
join pair_spans using (key, label)
join sentences on sentences.id = pair_spans.sentence
join documents on documents.number = sentences.document
where status in ('seed', 'accepted', 'promoted');

create view pair_evidence as
select
    substr(f.text, 1, instr(f.text, ' → ') - 1) as head,
    substr(f.text, instr(f.text, ' → ') + 3) as tail,
    label, support.text as pattern, iteration, sentences
from findings as f
join iteration_log on iteration_log.id = iteration_id
join support on support.finding = f.id
where kind = 'pair' and not rewound
"""


@migrations()
def m005_relations(db: Database) -> None:
    _execute(db, _RELATIONS)


# A withdrawal that follows from a decision has that decision's batch, and is undone with it.
_STEERING = """
alter table findings add column batch integer;
create index decisions_by_batch on decisions (batch);
create index findings_by_key on findings (key);

create view live_findings as
select findings.*, iteration, method from findings
join iteration_log on iteration_log.id = iteration_id
where not rewound and (
    batch is null
    or exists (select 1 from decisions as d where d.batch = findings.batch and not undone)
);

create table aliases (
    id integer primary key,
    batch integer not null,
    key text not null,
    text text not null,
    canonical text not null,
    is_same integer not null,
    undone integer not null default 0
);

create view canonical_names as
select key, text, canonical from aliases
where id in (select max(id) from aliases where is_same and not undone group by key);

create table verdicts (
    batch integer not null,
    kind text not null,
    key text not null,
    label text not null,
    is_right integer,
    undone integer not null default 0
);

create table gold (
    document integer primary key references documents on delete cascade,
    spans text not null
);

drop view terms;
create view terms as
select
    standing.text as term, label, iteration, score, status,
    case when status in ('seed', 'accepted', 'promoted')
        then (select count(*) from mention_spans where mention_spans.key = standing.key)
        else 0
    end as mentions,
    coalesce(canonical, standing.text) as canonical
from standing left join canonical_names using (key) where kind = 'term'
order by label, iteration, score desc, term;

drop view pairs;
create view pairs as
select
    head, tail, label, iteration, score, status, mentions,
    coalesce(heads.canonical, head) as canonical_head,
    coalesce(tails.canonical, tail) as canonical_tail
from keyed_pairs
left join canonical_names as heads on heads.key = head_key
left join canonical_names as tails on tails.key = tail_key
order by label, iteration, score desc, head, tail;

create view merged_terms as
select
    canonical as term, label, min(iteration) as iteration, max(score) as score,
    sum(mentions) as mentions, group_concat(term, ' | ') as variants
from terms where status in ('seed', 'accepted', 'promoted')
group by label, canonical order by label, 3, 4 desc, 1;

create view merged_pairs as
select
    canonical_head as head, canonical_tail as tail, label,
    min(iteration) as iteration, max(score) as score, sum(mentions) as mentions
from pairs where status in ('seed', 'accepted', 'promoted')
group by label, canonical_head, canonical_tail order by label, 4, 5 desc, 1, 2;

create index support_by_key on support (key)
"""


@migrations()
def m006_steering(db: Database) -> None:
    _execute(db, _STEERING)
    every_finding = (
        "from findings join iteration_log on iteration_log.id = iteration_id\n    where not rewound"
    )
    _amend(db, "standing", every_finding, "from live_findings as findings")
    is_sense = "as is_sense)"
    not_rejected = """
where (document, label) not in (
    select id, label from standing join documents on digest = substr(key, 1, 24)
    where kind = 'document' and status = 'rejected'
    and substr(key, 26) in ('', trim(json_extract(meta, '$.start')))
)"""
    _amend(db, "document_labels", is_sense, is_sense + not_rejected)


def _amend(db: Database, view: str, old: str, new: str) -> None:
    (sql,) = db.execute("select sql from sqlite_master where name = ?", [view]).fetchone()
    db.execute(f"drop view {view}")
    db.execute(sql.replace(old, new))


_VALUE_DECISIONS = """
create table value_decisions (
    batch integer not null,
    document integer not null references documents on delete cascade,
    name text not null,
    value text not null,
    sentence text not null,
    start_char integer not null,
    end_char integer not null,
    infobox text,
    iteration integer not null,
    status text not null,
    undone integer not null default 0
);

create view decided_values as
select documents.id, decided.* from (
    select max(batch), * from value_decisions where not undone group by document, name, value
) as decided join documents on number = document;

drop view attributes;
create view attributes as
select
    documents.id as document, name, value, score, sentence,
    start_char, end_char, nullif(infobox, '') as infobox, iteration
from attribute_values as filled
join article_classes using (document, iteration_id)
join documents on documents.number = filled.document
join iteration_log on iteration_log.id = iteration_id
where iteration_id = (select max(id) from iteration_log where not rewound)
and (filled.document, name, value) not in (select document, name, value from decided_values)
union all
select id, name, value, 1.0, sentence, start_char, end_char, infobox, iteration
from decided_values where status = 'accepted'
order by 1, 2
"""


@migrations()
def m007_value_decisions(db: Database) -> None:
    _execute(db, _VALUE_DECISIONS)


_INDEX = """
create table batches (
    parse integer primary key references parses on delete cascade,
    tokens integer not null,
    is_left_out integer not null default 0
);

create table seed_batches (
    key text not null,
    parse integer not null references parses on delete cascade,
    primary key (parse, key)
) without rowid;

create table indexed (kind text not null, key text not null, standing text not null);

alter table parses add column key text;
alter table parses add column header blob;
create index parses_by_key on parses (key);

alter table mention_spans add column batch integer not null default 0;
alter table pair_spans add column batch integer not null default 0;
alter table pair_spans add column is_fitted integer not null default 1
"""


@migrations()
def m008_index(db: Database) -> None:
    """The mentions that are there get batch 0, which is none, and so are found again."""
    _execute(db, _INDEX)
    accepted = "select document, name from decided_values where status = 'accepted'"
    _amend(
        db, "attributes", "union all", f"and (filled.document, name) not in ({accepted})\nunion all"
    )


_KEPT_WORK = """
create table copies (
    file text not null,
    document integer not null references documents on delete cascade,
    id text not null,
    source text not null,
    primary key (file, document)
) without rowid;
create index copies_by_document on copies (document);

create table replaced_documents (
    id text primary key,
    text text not null,
    source text not null,
    digest text not null,
    gold text,
    value_decisions text not null
);
create index replaced_by_digest on replaced_documents (digest)
"""


@migrations()
def m009_kept_work(db: Database) -> None:
    _execute(db, _KEPT_WORK)
