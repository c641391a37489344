-- Facts about a message that hold none of its words, so that they outlast a purge.

-- Equal for two messages that say the same. It has only 20 bits, so that it cannot single out what
-- someone wrote. Short ones such as "yes" are said twice in any conversation, and get none.
create or replace temp macro fingerprint(content) as
    case when strlen(content) >= 12 then
        md5_number_lower(lower(trim(content, ' .!?。！？' || chr(10)))) % 1048576
    end::integer;

-- A blank reply, or "I can't" in some 25 languages. Topics and stock replies cover the others.
create or replace temp macro is_declining(content) as
    content ~ '^\s*$'
    or lower(left(content, 200)) ~ (
        '\bi( really)? (can.?t|cannot|won.t be able)|\bi( am|.m) (unable|not (able|allowed|permitted))'
        || '|(outside|beyond|out of) (of )?(my|what i|the scope|scope)|(not|n.t) something (that )?i can'
        || '|\bi do(n.t| not) have (access|that info|the ability|permission)'
        || '|keinen zugriff|außerhalb mein|n.ai pas accès|no tengo acceso|fuera de mi|(範囲|対象)外'
        || '|\bi can only (help|assist|answer)|\bwe (can.t|cannot) (help|assist)'
        || '|(kann|darf) ich[^.,!?]{0,50} (nicht|kein)|ich (kann|darf)[^.,!?]{0,50} (nicht|kein)'
        || '|je ne (peux|suis pas en mesure)|no (le |te )?puedo|no me es posible'
        || '|non (ti |la )?posso|non sono in grado|não (posso|consigo)'
        || '|(kan ik|ik kan)[^.,!?]{0,50} (niet|geen)'
        || '|(kan j[ae]g|j[ae]g kan)[^.,!?]{0,30} (inte|ikke)|\ben( valitettavasti)? (voi|pysty)'
        || '|nie mogę|nemohu|nemůžu|nem tudok|\bnu (vă |te )?pot\b|[ae]miyorum|amıyorum|olamam'
        || '|не могу|не можу|δεν μπορώ|لا (يمكنني|أستطيع)|(לא|איני) יכול|नहीं कर सकत|ไม่สามารถ'
        || '|tidak (dapat|bisa|boleh)|tôi không thể'
        || '|できません|できかね|しかねます|无法|無法|不能(帮|幫|回答|提供)|수 없|어렵습니다'
    )
    and content !~ '(?i)can(.?t|not) (wait|thank|believe|stress)';

-- Salesforce's own topics for requests that the agent turns away or cannot place.
create or replace temp macro is_refusal_topic(topic) as
    topic ~ '(?i)off.?topic|out.?of.?scope|ambiguous|inappropriate|prompt.?injection|reverse.?engineering';

-- A guess from the script, or from common words. It serves only to say where a shift clusters.
create or replace temp macro language_of(words) as
    case
        when words ~ '[\p{Hiragana}\p{Katakana}]' then 'Japanese'
        when words ~ '(?i)\b(the|you|your|with|and|that|have)\b' then 'English'
        when words ~ '(?i)\b(ich|ihre?|ihnen|ist|und|nicht|wird|sie)\b' then 'German'
        when words ~ '(?i)\b(vous|votre|avec|pour|merci|sont|suis|pas)\b' then 'French'
        when words ~ '(?i)não|você|obrigad|\b(seu|uma|com)\s' then 'Portuguese'
        when words ~ '(?i)[¿¡ñ]|\b(el|los|usted|gracias|puedo)\s' then 'Spanish'
        when words ~ '(?i)\b(il|grazie|sono|che|della|per)\s' then 'Italian'
        when words ~ '(?i)\b(het|uw|een|niet|ik)\b' then 'Dutch'
        when words ~ '\p{Hangul}' then 'Korean'
        when words ~ '\p{Han}' then 'Chinese'
        when words ~ '\p{Arabic}' then 'Arabic'
    end;
