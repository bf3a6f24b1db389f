-- The tables of a project. Those in docs/database.md are stable.

create table if not exists settings (name text primary key, value text not null);

-- `number` is never used again, so it can stand for the text in a parse.
create table if not exists documents (
    number integer primary key autoincrement,
    id text not null unique,
    source text not null,
    meta text not null,
    digest text not null,
    text text not null
);
create index if not exists documents_by_digest on documents (digest);

-- Batches of tokens, as compressed arrays (text/parsed.py).
create table if not exists parses (
    id integer primary key,
    arrays blob not null,
    key text,
    header blob
);
create index if not exists parses_by_key on parses (key);

create table if not exists vectors (text text primary key, vector blob not null);

-- The encoder's reading of a passage, under a digest of its words (models/states.py).
create table if not exists states (
    key text primary key,
    document integer not null references documents on delete cascade,
    states blob not null
);
create index if not exists states_by_document on states (document);

-- All that the user has said of a term, pattern, pair or document. `undo` takes back a batch.
-- A pair's key has a tab between its terms. A document's is its digest, a colon, and any start.
create table if not exists decisions (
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
create index if not exists decisions_by_batch on decisions (batch);

create table if not exists iteration_log (
    id integer primary key,
    iteration integer not null,
    method text not null,
    settings text not null,
    doubted_seeds text not null,
    stop_reason text,
    rewound integer not null default 0
);

-- Promotions and withdrawals. One that follows from a decision has that decision's batch.
create table if not exists findings (
    id integer primary key,
    iteration_id integer not null references iteration_log,
    kind text not null,
    key text not null,
    text text not null,
    label text not null,
    status text not null,
    score real,
    detail text not null,
    batch integer
);
create index if not exists findings_by_key on findings (key);

-- The patterns that spoke for a term, or the terms for a pattern.
create table if not exists support (
    id integer primary key,
    finding integer not null references findings,
    key text not null,
    text text not null,
    sentences integer not null
);
create index if not exists support_by_finding on support (finding);
create index if not exists support_by_key on support (key)
;

create table if not exists sentences (
    id integer primary key,
    document integer not null references documents on delete cascade,
    start_char integer not null,
    end_char integer not null,
    text text not null,
    unique (document, start_char, end_char)
);

create table if not exists examples (
    support integer not null references support,
    sentence integer not null references sentences on delete cascade,
    start_char integer not null,
    end_char integer not null,
    primary key (support, sentence, start_char, end_char)
) without rowid;
create index if not exists examples_by_sentence on examples (sentence);

create table if not exists mention_spans (
    key text not null,
    document integer not null,
    start_char integer not null,
    end_char integer not null,
    sentence integer not null,
    batch integer not null default 0,
    primary key (key, document, start_char)
) without rowid
;

create table if not exists tagger (
    id integer primary key check (id = 1),
    basis text not null,
    settings text not null,
    arrays blob not null
);

create table if not exists relation_tagger (
    id integer primary key check (id = 1),
    basis text not null,
    settings text not null,
    arrays blob not null
);

-- The mentions to which the tagger gave another label than their term's.
create table if not exists other_senses (
    document integer not null references documents on delete cascade,
    start_char integer not null,
    end_char integer not null,
    instead_of text not null,
    label text not null,
    primary key (document, start_char, end_char, instead_of)
) without rowid;

-- The gold that `train` was last given, as JSON. A document that the corpus had too has its digest.
create table if not exists training_gold (digest text, document text not null);

create table if not exists labellings (
    iteration_id integer not null references iteration_log,
    document integer not null references documents on delete cascade,
    start_char integer not null,
    end_char integer not null,
    label text not null,
    score real not null,
    since integer not null,
    primary key (iteration_id, document, start_char)
) without rowid;
create index if not exists labellings_by_document on labellings (document);

create table if not exists extractors (
    iteration_id integer primary key references iteration_log,
    basis text not null,
    examples text not null,
    arrays blob not null
);

create table if not exists article_classes (
    iteration_id integer not null references iteration_log,
    document integer not null references documents on delete cascade,
    infobox text not null,
    infobox_from text not null,
    primary key (document, iteration_id)
) without rowid;

create table if not exists attribute_values (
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

create table if not exists pair_spans (
    key text not null,
    label text not null,
    pattern text not null,
    sentence integer not null references sentences on delete cascade,
    head_start integer not null,
    head_end integer not null,
    tail_start integer not null,
    tail_end integer not null,
    batch integer not null default 0,
    is_fitted integer not null default 1
);
create index if not exists pair_spans_by_pair on pair_spans (key, label);
create index if not exists pair_spans_by_sentence on pair_spans (sentence);

create table if not exists aliases (
    id integer primary key,
    batch integer not null,
    key text not null,
    text text not null,
    canonical text not null,
    is_same integer not null,
    undone integer not null default 0
);

create table if not exists verdicts (
    batch integer not null,
    kind text not null,
    key text not null,
    label text not null,
    is_right integer,
    undone integer not null default 0
);

create table if not exists gold (
    document integer primary key references documents on delete cascade,
    spans text not null
);

create table if not exists value_decisions (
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

-- Each parse that has been searched for mentions, and whether it is outside the sample.
create table if not exists batches (
    parse integer primary key references parses on delete cascade,
    tokens integer not null,
    is_left_out integer not null default 0
);

create table if not exists seed_batches (
    key text not null,
    parse integer not null references parses on delete cascade,
    primary key (parse, key)
) without rowid;

-- What the mentions were last found for.
create table if not exists indexed (kind text not null, key text not null, standing text not null);

-- Other files that have a stored document too.
create table if not exists copies (
    file text not null,
    document integer not null references documents on delete cascade,
    id text not null,
    source text not null,
    primary key (file, document)
) without rowid;
create index if not exists copies_by_document on copies (document);

-- Old texts that the user had worked on, with that work.
create table if not exists replaced_documents (
    id text primary key,
    text text not null,
    source text not null,
    digest text not null,
    gold text,
    value_decisions text not null
);
create index if not exists replaced_by_digest on replaced_documents (digest)
;
