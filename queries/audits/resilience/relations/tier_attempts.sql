-- A chain is the tiers that one request went down. A new one starts after a success, or at a tier
-- no lower.
create or replace temp table tier_attempts as
with logged as (
    select
        log.session_id,
        correlation_id,
        tier,
        list_position(['PRIMARY', 'REDUCED', 'RULES', 'HUMAN'], tier) as depth,
        is_success,
        is_context_passed,
        occurred_at,
        log.key,
        coalesce(agent, '(unknown)') as agent,
        is_test,
        lag(is_success) over in_order or depth <= lag(depth) over in_order and (
            depth = 1 or depth < lag(depth) over in_order
        ) as is_new_chain
    from sf_fallback_log as log
    left join conversation_facts using (session_key)
    window in_order as (
        partition by log.session_id, correlation_id order by occurred_at, depth, log.key
    )
),

numbered as (
    select
        *,
        count(*) filter (is_new_chain) over (
            partition by session_id, correlation_id order by occurred_at, depth, key
        ) as chain
    from logged
)

from numbered
where is_wanted(agent, is_test)
qualify in_window(min(occurred_at) over (partition by session_id, correlation_id, chain));
