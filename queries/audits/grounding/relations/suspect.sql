-- Needs: notable
create or replace temp view suspect as
from notable where if(label is null, not grounded, label = 'ungrounded');
