-- The bytes that the live blocks take, and the least that a whole file has: three headers more.
select used_blocks * block_size as used, if(used_blocks > 0, used + 3 * 4096, 0) as least
from pragma_database_size()
where database_name = current_database();
