from alerts order by all;
