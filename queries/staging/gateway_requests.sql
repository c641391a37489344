create or replace temp macro passes_luhn(digits) as
    list_sum(list_transform(
        string_split(reverse(digits), ''),
        lambda digit, place: if(place % 2 = 0, digit::int * 2 % 10 + digit::int // 5, digit::int)
    )) % 10 = 0;

-- The kinds of personal data in a text. A company's own addresses and free
-- numbers are in most prompts, and are nobody's.
create or replace temp macro personal_data(text) as
    list_filter([
        if(
            list_bool_or([
                passes_luhn(regexp_replace(number, '\D', '', 'g')) for number in regexp_extract_all(
                    text, '(?:^|[^\w.-]|\\[nrt])((?:(?:2[2-7]|4\d|5[1-5]|6[05])\d\d(?:[ -]?\d{4}){3})|3[47]\d\d[ -]?\d{6}[ -]?\d{5})\b', 1
                )
            ]),
            'card number', null
        ),
        if(text ~ '(^|[^\w-]|\\[nrt])[0-8]\d\d-\d\d-\d{4}($|[^\w-])', 'social security number', null),
        if(
            contains(text, '@') and list_bool_or([
                name !~ '(?i)^(support|help|info|sales|service|contact|billing|care|no-?reply|privacy)$'
                for name in regexp_extract_all(text, '([\w.+-]+)@[\w-]+\.[a-zA-Z]', 1)
            ]),
            'email address', null
        ),
        if(text ~ '(^|[^\w+-]|\\[nrt])(\+?1[ -])?(\(([2-79]\d\d|8(0[1-9]|[12]\d|[3-9][0-29]))\) ?|([2-79]\d\d|8(0[1-9]|[12]\d|[3-9][0-29]))[.-])\d{3}[.-]\d{4}\b|\+[2-9]\d{0,2}( ?\d){8,11}\b', 'phone number', null)
    ], lambda kind: kind is not null);

-- With masking on and no masked prompt in the export, what the model saw is not known.
create or replace temp view staged as
select
    *,
    to_key(session_id) as session_key,
    case
        when masked_prompt is not null and is_masking_on is not false
            then personal_data(masked_prompt)
        when prompt is not null and is_masking_on is not true then personal_data(prompt)
    end as unmasked_kinds
from typed;
