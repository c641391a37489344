set variable part = (
    select {'part': part, 'first_at': first_at, 'last_at': last_at} from parts where part = $part
);
