select record from records where starts_with(record, '{');
