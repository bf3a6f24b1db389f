-- The present state, as read from the log. These are made again whenever the format changes.

create view iterations as
select iteration, method, settings, stop_reason from iteration_log where not rewound;

create view patterns as
select text as pattern, label, iteration, score, status
from standing where kind = 'pattern'
order by label, iteration, score desc, pattern;

-- A mention has its term's label, unless the tagger found another that the user has not ruled out.
create view labelled_spans as
select
    standing.text as term, coalesce(sense.label, standing.label) as label,
    m.document, m.start_char, m.end_char, m.sentence
from standing
cross join mention_spans as m using (key)
left join other_senses as sense
    on (sense.document, sense.start_char, sense.end_char, sense.instead_of)
        = (m.document, m.start_char, m.end_char, standing.label)
    and sense.label in (select label from standing where status in ('seed', 'accepted'))
    and (standing.key, sense.label) not in (select key, label from standing where status = 'rejected')
where kind = 'term' and status in ('seed', 'accepted', 'promoted');

create view mentions as
select
    term, label, documents.id as document,
    labelled_spans.start_char, labelled_spans.end_char, sentences.text as sentence
from labelled_spans
cross join sentences on sentences.id = labelled_spans.sentence
cross join documents on documents.number = labelled_spans.document;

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
where kind = 'term' and not rewound;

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
where kind = 'pair' and not rewound;

create view live_findings as
select findings.*, iteration, method from findings
join iteration_log on iteration_log.id = iteration_id
where not rewound and (
    batch is null
    or exists (select 1 from decisions as d where d.batch = findings.batch and not undone)
);

create view canonical_names as
select key, text, canonical from aliases
where id in (select max(id) from aliases where is_same and not undone group by key);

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

create view standing as
with decided as (
    select max(id) as id, kind, key, label, text, status, iteration, origin
    from decisions where not undone group by kind, key, label
), found as (
    select max(findings.id) as id, kind, key, label, text, status, iteration, score
    from live_findings as findings group by kind, key, label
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
where (document, label) not in (
    select id, label from standing join documents on digest = substr(key, 1, 24)
    where kind = 'document' and status = 'rejected'
    and substr(key, 26) in ('', trim(json_extract(meta, '$.start')))
);

create view decided_values as
select documents.id, decided.* from (
    select max(batch), * from value_decisions where not undone group by document, name, value
) as decided join documents on number = document;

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
and (filled.document, name) not in (select document, name from decided_values where status = 'accepted')
union all
select id, name, value, 1.0, sentence, start_char, end_char, infobox, iteration
from decided_values where status = 'accepted'
order by 1, 2;

-- Extractors are made of the articles' words, so none outlives an article that it may have read.
create trigger forget_extractors after delete on documents begin delete from extractors; end;

-- What was filled in must not stand beside values that the user has since given.
create trigger forget_values after update of meta on documents when old.meta != new.meta
begin
    delete from attribute_values where document = old.number;
    delete from article_classes where document = old.number;
    update extractors set basis = '';
end;
