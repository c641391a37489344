select distinct path from copies order by path;
