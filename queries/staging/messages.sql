create or replace temp view staged as
select
    *,
    to_key(session_id) as session_key,
    to_key(interaction_id) as interaction_key,
    platform_notice(type, content) as platform_notice,
    fingerprint(content) as fingerprint,
    case when type = 'OUTPUT' then is_declining(content) end as is_declining,
    case when type = 'OUTPUT' then content ~ '[?？؟]' end as is_question,
    case when type = 'OUTPUT' then language_of(left(content, 100)) end as language
from typed;
