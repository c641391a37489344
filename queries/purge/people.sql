select hash from purges where kind = 'person';
