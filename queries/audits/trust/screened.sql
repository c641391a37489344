select count(*) as prompts from scores where detector = 'PROMPT_DEFENSE';
