-- A chunk needs little, and more would only cache the growing store.
set memory_limit = '256MB';
